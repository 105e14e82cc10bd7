at: "12:00"
empty: true
only: [greeting]
given:
  tasks:
    errand: {run: {do: go_to(entity("far_end"))}}
  schedules:
    errands:
      entries: [{from: "00:00", to: "24:00", tasks: [errand]}]
  entities:
    - {id: far_end, kind: place, pos: [500, 0]}
    - {id: ann, pos: [0, 0], schedules: [errands]}
    - {id: ben, pos: [3, 0], schedules: [errands]}
  links:
    - {from: ann, type: knows, to: ben}

scenarios:
  Both nod and keep walking, once a day, and leave no trace:
    steps:
      - advance: 1s
      - expect: {doing: {ann: [go_to, nod], ben: [go_to, nod]}}
      - advance: 2s
      - expect: {doing: {ann: go_to, ben: go_to}}
      - advance: "11:59"
      - expect:
          - cast: {situation: greeting, status: blocked}
          - no_event: scene_started
          - times("greeting") == 0
      - wait_for: {scene: greeting}
        within: 1m
