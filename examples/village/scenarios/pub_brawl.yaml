at: "20:00"
empty: true
only: []
given:
  entities:
    - {id: inn, kind: place, tags: [pub], pos: [0, 0], radius: 12}
    - {id: ann, pos: [1, 0], embodied: true, attrs: {drunk: 0.9, strength: 0.9}}
    - {id: ben, pos: [2, 0], embodied: true}
    - {id: cal, pos: [40, 0], embodied: true}
  links:
    - {from: ann, type: dislikes, to: ben}

scenarios:
  The game says who won, even against the odds:
    steps:
      - start: pub_brawl
      - report: {npc: ann, action: say}
      - report: {npc: ben, action: go_to}
      - expect: {doing: {ann: brawl, ben: brawl}}
      - set: emit("fight_won", by=ben, at=inn)
      - expect:
          - event: {kind: scene_ended, outcome: completed, ending: target_won}
          - event: {name: brawl_over, args: {winner: ben}}
          - cast: {situation: pub_brawl, status: blocked}

  A newcomer joins the crowd, and a guard ends it with all mugs put down:
    steps:
      - start: pub_brawl
      - report: {npc: ann, action: say}
      - advance: 30s
      - update: {id: cal, pos: [3, 0]}
      - wait_for: {doing: {cal: go_to}}
        within: 1m
      - report: {npc: cal, action: go_to}
      - expect: {doing: {cal: cheer}}
      - put: {id: gus, tags: [guard], pos: [15, 0], held: true}
      - expect: {event: {kind: scene_ended, outcome: aborted, reason: keep}}
      - advance: 31s
      - expect: {doing: {ann: put_down_mug, ben: put_down_mug, cal: put_down_mug}}

  The sides differ by one at most:
    given:
      entities:
        - {id: dee, pos: [1, 1]}
        - {id: eli, pos: [1, 2]}
      links:
        - {from: dee, type: friend, to: ann}
        - {from: eli, type: friend, to: ann}
    steps:
      - start: pub_brawl
      - expect: {scene: {situation: pub_brawl, roles: {his_side: {count: [0, 1]}, other_side: []}}}

  It pulls the two from a card game:
    given:
      entities:
        - {id: table, kind: object, tags: [table], pos: [0, 1]}
        - {id: stool_1, kind: object, pos: [1, 1]}
        - {id: stool_2, kind: object, pos: [2, 1]}
        - {id: stool_3, kind: object, pos: [3, 1]}
      links:
        - {from: table, type: seat, to: stool_1}
        - {from: table, type: seat, to: stool_2}
        - {from: table, type: seat, to: stool_3}
    steps:
      - update:
          - {id: ann, add_tags: [gambler]}
          - {id: ben, add_tags: [gambler]}
          - {id: cal, add_tags: [gambler], pos: [3, 0]}
      - start: card_game
      - start: pub_brawl
      - expect:
          - scene: {situation: pub_brawl, roles: {hothead: ann, target: ben}}
          - event: {kind: scene_ended, situation: card_game, reason: lost}
