at: "19:00"
empty: true
only: []
given:
  entities:
    - {id: table, kind: object, tags: [table], pos: [0, 0]}
    - {id: north, kind: object, pos: [0, 1]}
    - {id: east, kind: object, pos: [1, 0]}
    - {id: south, kind: object, pos: [0, -1]}
    - {id: west, kind: object, pos: [-1, 0]}
    - {id: stray_stool, kind: object, pos: [0, 3]}
    - {id: ann, tags: [gambler], pos: [0, 3], attrs: {coin: 20}}
    - {id: ben, tags: [gambler], pos: [3, 0], attrs: {coin: 20}}
    - {id: cal, tags: [gambler], pos: [0, -3], attrs: {coin: 20}}
    - {id: dee, tags: [gambler], pos: [-50, 0], attrs: {coin: 20}}
  links:
    - {from: table, type: seat, to: north}
    - {from: table, type: seat, to: east}
    - {from: table, type: seat, to: south}
    - {from: table, type: seat, to: west}

scenarios:
  Each has a seat of that table, and turns go round:
    steps:
      - start: card_game
      - wait_for: {scene: {phase: hand}}
      - expect:
          - dist(ann, north) + dist(ben, east) + dist(cal, south) == 0
          - doing: {ann: play_card, ben: [], cal: []}
      - advance: 20s
      - expect: {doing: {ann: [], ben: play_card, cal: []}}
      - advance: 40s
      - expect: {doing: {ann: play_card, ben: [], cal: []}}
      - wait_for: {event: {kind: scene_ended, outcome: completed}}
      - expect: ann.coin + ben.coin + cal.coin == 60

  People join and leave between hands only:
    steps:
      - start: card_game
      - wait_for: {scene: {phase: hand}}
      - update: {id: dee, pos: [-3, 0]}
      - advance: 90s
      - expect: {scene: {phase: hand, roles: {players: [ann, ben, cal]}}}
      - wait_for: {scene: {phase: hand, roles: {players: [ann, ben, cal, dee]}}}
      - expect: dist(dee, west) == 0
      - update: {id: cal, attrs: {coin: 0}}
      - advance: 90s
      - expect: {scene: {roles: {players: {includes: [cal]}}}}
      - wait_for: {event: {kind: scene_phase, phase: between_hands, count: 2}}
      - update: {id: cal, attrs: {coin: 0}}       # in case he took that pot
      - expect: {scene: {roles: {players: [ann, ben, dee]}}}

  An abort refunds the pot:
    steps:
      - start: card_game
      - wait_for: {scene: {phase: hand}}
      - expect: ann.coin == 18
      - update: {id: ben, held: true}
      - expect:
          - event: {kind: scene_ended, outcome: aborted}
          - ann.coin == 20 and ben.coin == 20 and cal.coin == 20

  Enemies do not sit down together:
    steps:
      - link: {from: ann, type: enemy, to: ben}
      - expect: {cast: {situation: card_game, status: impossible}}
