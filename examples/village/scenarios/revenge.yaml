at: "12:00"
empty: true
only: [revenge_scout, revenge_strike]
given:
  entities:
    - {id: brother, held: true}
    - {id: suspect, pos: [50, 0]}
    - {id: killing, kind: fact, tags: [murder], attrs: {culprit: suspect, slain: brother}}
    - {id: avenger, pos: [0, 0], beliefs: [killing]}
    - {id: p1, pos: [1, 0]}
    - {id: p2, pos: [2, 0]}
    - {id: p3, pos: [3, 0], held: true}
  links:
    - {from: avenger, type: kin, to: brother}

scenarios:
  Three scenes on three days share a cast that lives normally between them:
    steps:
      - &all_trust
        set: "for a in [avenger, p1, p2, p3]: for b in [avenger, p1, p2, p3]: if a != b: link(a, 'trusts', b)"
      - &recruit
        start: {situation: revenge_recruit, pin: {victim: suspect}}
      - advance: "18:00"
      - expect: not any(busy(x) for x in [avenger, p1, p2])
      - wait_for: {scene: {situation: revenge_scout, roles: {ringleader: avenger, plotters: [p1, p2]}}}
        within: 26h
      - wait_for: {scene: {situation: revenge_strike, roles: {victim: suspect, plotters: [p1, p2]}}}
        within: 26h
      - expect: day == 2
      - wait_for: {event: {name: revenge_taken, args: {by: avenger, victim: suspect}}}

  A plotter who is removed is replaced by someone whom all trust:
    steps:
      - *all_trust
      - *recruit
      - advance: 1h
      - remove: p1
      - update: {id: p3, held: false}
      - wait_for: {scene: {situation: revenge_scout, roles: {plotters: [p2, p3]}}}
        within: 2d

  A director puts someone else in place of a ringleader who is killed:
    steps:
      - *all_trust
      - *recruit
      - advance: 1h
      - update: [{id: avenger, dead: true}, {id: p3, held: false}]
      - expect: {event: {kind: ticket_expired, situation: revenge_scout, reason: dead}}
      - call: request_ticket
        with: {situation: revenge_scout, pin: {ringleader: [p3], victim: [suspect]}}
      - wait_for: {event: {name: revenge_taken, args: {by: p3}}}
        within: 3d

  The plot dies with a ringleader who is removed:
    steps:
      - *all_trust
      - *recruit
      - advance: 1h
      - remove: avenger
      - expect: {event: {kind: ticket_expired, situation: revenge_scout, reason: removed}}
