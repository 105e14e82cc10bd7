empty: true
given:
  entities:
    - {id: market, kind: place, tags: [market], pos: [0, 0], radius: 20}
    - {id: north_gate, kind: place, pos: [0, 110]}

scenarios:
  The patrol falls into file at the gate, and forms up again:
    at: "15:00"
    only: [patrol]
    given:
      entities:
        - {id: chief, tags: [night_watch], pos: [0, -40], attrs: {age: 50}}
        - {id: g1, tags: [night_watch, rank], pos: [-2, -42]}
        - {id: g2, tags: [night_watch, rank], pos: [0, -42]}
        - {id: g3, tags: [night_watch, rank], pos: [2, -42]}
    always: all(dist(g, chief) < 7 for g in tagged("rank"))
    steps:
      - wait_for: {scene: {phase: march}}
      - advance: 10s
      - expect: &abreast max(g.pos.x for g in tagged("rank")) - min(g.pos.x for g in tagged("rank")) > 2.5
      - advance: 10s
      - expect: all(abs(g.pos.x) < 1 for g in tagged("rank"))
      - advance: 15s
      - expect: [*abreast, 'all(g.pos.y > -22 for g in tagged("rank"))']

  The timid run first, and go round the square for days:
    at: "14:00"
    only: []
    given:
      schedules:
        standing_about: {granted_by: [villager], priority: 100, entries: [{from: "00:00", to: "24:00"}]}
      entities:
        - {id: timid, tags: [villager], pos: [6, -18], attrs: {courage: 0.1}}       # with a wall at her back
        - {id: bold, tags: [villager], pos: [-18, 4], attrs: {courage: 0.9}}
        - {id: hidden, tags: [villager], pos: [10, -24], attrs: {courage: 0.1}}
    steps:
      - start: wolf_in_the_square
      - wait_for: {doing: {timid: flee}}
      - expect: [{assignment: {npc: bold, brain: panic}}, {doing: {bold: []}}]
      - wait_for: {doing: {timid: cower}}
      - expect: ['dist(timid, tagged("wolf")[0]) > 35', 'not has_tag(hidden, "shaken")']
      - wait_for: {event: {kind: scene_ended, outcome: completed}}
      - expect: len(tagged("wolf")) == 0
      - advance: 2d
      - update: [{id: timid, pos: [-65, -10]}, {id: hidden, pos: [-65, -10]}]
      - expect: travel_time(timid, point(50, 0)) > 1.1 * travel_time(hidden, point(50, 0))
