at: "22:00"
empty: true
only: [lovers_unseen]
given:
  entities:
    - {id: grove, kind: place, tags: [secluded], pos: [0, 0]}
    - {id: ann, pos: [10, 0]}
    - {id: ben, pos: [0, 10]}
    - {id: husband, pos: [25, 0]}
  links:
    - {from: ann, type: lover, to: ben}
    - {from: ann, type: spouse, to: husband}

scenarios:
  It starts on a false belief, breaks on the truth, and all three go on:
    steps:
      - changes: [{kind: witness, by: [ann], about: husband, pos: [500, 0]}]
      - wait_for: {scene: {situation: lovers_unseen, phase: together}}
      - update: {id: husband, pos: [12, 0]}
      - expect:
          - event: {kind: scene_ended, situation: lovers_unseen, ending: caught}
          - scene: {situation: confrontation, roles: {wronged: husband, strayer: ann, lover: ben}}
      - advance: 2m
      - expect: linked(husband, "enemy", ben)

  It does not start if either believes he is near, wherever he is:
    steps:
      - update: {id: husband, pos: [500, 0]}
      - changes: [{kind: witness, by: [ben], about: husband, pos: [20, 0]}]
      - advance: 30m
      - expect: times("lovers_unseen") == 0
