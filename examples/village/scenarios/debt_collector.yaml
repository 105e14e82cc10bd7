at: "12:00"
empty: true
only: [debt_collector]
given:
  entities:
    - {id: square, kind: place, tags: [market], pos: [0, 0], radius: 20}
    - {id: hero, kind: player, pos: [5, 0], attrs: {coin: 20}}
    - {id: shark, tags: [collector], pos: [0, 0], attrs: {coin: 0}}
  links:
    - {from: hero, type: owes, to: shark, weight: 15}

scenarios:
  The player pays:
    steps:
      - wait_for: {scene: {phase: demand}}
      - changes: [{kind: emit, name: player_pays, args: {to: shark}}]
      - expect: hero.coin == 5 and shark.coin == 15 and not linked(hero, "owes", shark)

  The player fights:
    steps:
      - wait_for: {scene: {phase: demand}}
      - changes: [{kind: emit, name: player_attacks, args: {target: shark}}]
      - expect: {event: {kind: scene_ended, ending: fought}}

  The player steps out and back, and then walks off:
    steps:
      - wait_for: {scene: {phase: demand}}
      - update: {id: hero, pos: [30, 0]}
      - advance: 15s
      - update: {id: hero, pos: [5, 0]}
      - advance: 15s
      - update: {id: hero, pos: [30, 0]}
      - advance: 19s
      - expect: {scene: debt_collector}
      - advance: 1s
      - expect: {event: {kind: scene_ended, ending: walked_off}}

  A player who does nothing blocks nothing, and is visited only twice:
    steps:
      - advance: 3m
      - expect: {no_scene: debt_collector}
      - advance: 4d
      - expect: times("debt_collector") == 2 and weight(hero, "owes", shark) == 25
