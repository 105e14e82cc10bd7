at: "21:55"
empty: true
only: [burglary, accusation]
given:
  entities:
    - {id: hatch, kind: object, tags: [cellar, locked], pos: [300, 0]}
    - {id: pane, kind: object, pos: [305, 0]}
    - {id: latchkey, kind: object, pos: [300, 104]}
    - {id: cur, kind: object, tags: [dog], pos: [306, 0]}
    - {id: red, kind: object}
    - {id: rogue, pos: [300, 50], attrs: {strength: 0.9, coin: 0}}
    - {id: squire, tags: [squire, adult], pos: [300, -10], attrs: {coin: 50}}
  links:
    - {from: latchkey, type: unlocks, to: hatch}
    - {from: pane, type: beside, to: hatch}
    - {from: rogue, type: wears, to: red}

scenarios:
  Caught twice at the window, he goes for the key:
    steps:
      - advance: 25h
      - expect: times("burglary:chased_off") == 2 and rogue.coin == 0
      - wait_for: {doing: {rogue: turn_key}}
        within: 1d
      - advance: 1m
      - expect: times("burglary:chased_off") == 2 and rogue.coin == 10

  With no dog he keeps to the window:
    steps:
      - remove: cur
      - advance: 2d
      - wait_for: {doing: {rogue: climb_through}}
      - expect: rogue.coin == 20

  A cloak seen twice puts suspicion on whoever wears it:
    steps:
      - advance: 1d
      - expect: times("accusation") == 0 and association(squire, hatch, red) > 0
      - advance: 1h
      - expect: not believes(squire, rogue)
      - put: {id: innocent, pos: [320, 0]}
      - set: ['unlink(rogue, "wears", red)', 'link(innocent, "wears", red)']
      - wait_for: {scene: {situation: accusation, roles: {accuser: squire, wearer: innocent}}}
        within: 12h
