at: "06:00"
empty: true
given:
  schedules:
    villager: {}                  # these four have no homes or work to go to
  entities:
    - {id: village, kind: place, attrs: {coin: 100}}
    - {id: nan, tags: [villager, adult], pos: [0, 0], attrs: {age: 70, coin: 30, strength: 0.7}}
    - {id: pa, tags: [villager, adult], pos: [1, 0], attrs: {strength: 0.7}}
    - {id: ma, tags: [villager, adult], pos: [2, 0]}
    - {id: tot, tags: [villager, child], pos: [3, 0], attrs: {age: 6}}
  links:
    - {from: pa, type: spouse, to: ma}

scenarios:
  The rare ones happen too, and nothing happens twice in a week to the same person:
    steps:
      - advance: 7d
      - expect:
          - times("white_stag") > 0 and times("lost_ring") > 0 and times("giant_marrow") > 0
          - times("stubbed_toe") > 1 and times("shared_joke") > 1
          - all(times(x, "stubbed_toe") <= 1 and times(x, "shared_joke.who") <= 1 for x in tagged("villager"))

  The director turns it down to a few a day, and up again:
    steps:
      - {call: put_control, with: {name: pace, decks: [quiet_year], rate: 0.15}}
      - advance: 2d
      - expect: {event: {kind: scene_started, tags: small_event, count: [3, 16]}}
      - clear_events
      - {call: put_control, with: {name: pace, decks: [quiet_year], rate: 2}}
      - advance: "12:00"
      - expect: {event: {kind: scene_started, tags: small_event, count: [16, 24]}}
