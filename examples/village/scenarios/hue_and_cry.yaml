at: "12:00"
empty: true
only: [hue_and_cry]
given:
  ground:
    village:
      walls:
        - [[3, -6], [3, 6]]
        - [[-60, 40], [60, 40]]
  entities:
    - {id: village, kind: place, attrs: {coin: 0}}
    - {id: pie, kind: object, tags: [item], pos: [0, 0], attrs: {price: 3}}
    - {id: hero, kind: player, pos: [0, 1], attrs: {coin: 20}}
    - {id: wife, tags: [villager], pos: [-6, 0]}
    - {id: watchman, tags: [villager, guard], pos: [-50, 0]}

scenarios:
  A thief who is seen and stays is caught:
    steps:
      - set: emit("theft", by=hero, what=pie)
      - wait_for: {event: {kind: scene_ended, situation: hue_and_cry, ending: caught}}
        within: 1m
      - expect: hero.coin == 17 and source(watchman, hero) != nobody

  The guard goes where the thief was last seen, casts about, and gives up:
    seeds: 3
    steps:
      - set: emit("theft", by=hero, what=pie)
      - advance: 1s
      - update: {id: hero, pos: [0, 42]}          # behind the long wall
      - wait_for: {doing: {watchman: look_around}}
      - expect: dist(watchman, point(0, 1)) < 1 and source(watchman, hero) == wife
      - wait_for: dist(watchman, pie) > 5
      - wait_for: {event: {kind: scene_ended, ending: given_up}}
      - expect: hero.coin == 20

  Behind a wall it is only heard, and the guard walks past the thief:
    steps:
      - update: {id: wife, pos: [5, 0]}
      - set: emit("theft", by=hero, what=pie)
      - wait_for: {doing: {watchman: look_around}}
      - expect: [{no_event: theft_seen}, "not believes(wife, hero)", "dist(watchman, hero) < 2"]
      - wait_for: {event: {kind: scene_ended, ending: given_up}}

  One who sees and one who hears raise one cry, and it names the thief:
    steps:
      - put: {id: neighbour, tags: [villager], pos: [4, 0]}
      - put: {id: sergeant, tags: [villager, guard], pos: [-60, 0]}
      - set: emit("theft", by=hero, what=pie)
      - advance: 2m
      - expect:
          - event: {kind: scene_started, count: 1}
          - event: {kind: scene_ended, ending: caught}

  A thief is not his own witness:
    steps:
      - put: {id: rogue, tags: [villager], pos: [0, -1]}
      - set: emit("theft", by=rogue, what=pie)
      - advance: 0
      - expect: {scene: {roles: {witness: wife}}}
