at: "17:00"
empty: true
only: [duel]
given:
  entities:
    - {id: master, tags: [adult], pos: [200, 0], attrs: {courage: 0.9, swordsmanship: 1}}
    - {id: novice, tags: [adult], pos: [202, 0], attrs: {swordsmanship: 0}}
  links:
    - {from: master, type: dislikes, to: novice}

scenarios:
  The master beats the novice, and both live:
    seeds: 3
    steps:
      - wait_for: {event: {kind: scene_ended}}
        within: 2m
      - expect: [{event: {kind: scene_ended, ending: challenger_won}}, not novice.dead]

  With the dials swapped, so is the result:
    seeds: 3
    steps:
      - set: [master.swordsmanship = 0, novice.swordsmanship = 1]
      - wait_for: {event: {kind: scene_ended, ending: rival_won}}
        within: 2m

  The numbers choose the move:
    steps:
      - call: find_move           # out of reach of a spent foe
        with: {name: duel, variables: {health: [1, 2], stamina: [3, 0], gap: 2, seconds: 30}, sides: [master, novice]}
        reply: {move: step_in}
      - set: master.blade = 2
      - call: find_move           # the same, with a longer blade
        with: {name: duel, variables: {health: [1, 2], stamina: [3, 0], gap: 2, seconds: 30}, sides: [master, novice]}
        reply: {moves: {includes: [{move: strike, value: 1}]}}
