at: "05:59"
empty: true
only: [changing_of_the_guard]
given:
  entities:
    - {id: north, kind: place, tags: [gate], pos: [0, 9]}
    - {id: east, kind: place, tags: [gate], pos: [9, 0]}
    - {id: south, kind: place, tags: [gate], pos: [0, -9]}
    - {id: west, kind: place, tags: [gate], pos: [-9, 0]}
    - {id: g1, tags: [guard], pos: [0, 0], attrs: {fatigue: 0, workplace: north}}
    - {id: g2, tags: [guard], pos: [0, 0], attrs: {fatigue: 0, workplace: east}}
    - {id: g3, tags: [guard], pos: [0, 0], attrs: {fatigue: 0, workplace: south}}
    - {id: g4, tags: [guard], pos: [0, 0], attrs: {fatigue: 0}}
  # Only one way mans all four gates, and in it nobody gets the gate that he would choose.
  links:
    - {from: g4, type: barred_from, to: east}
    - {from: g4, type: barred_from, to: south}
    - {from: g4, type: barred_from, to: west}
    - {from: g1, type: barred_from, to: south}
    - {from: g1, type: barred_from, to: west}
    - {from: g2, type: barred_from, to: west}

scenarios:
  The four gates are cast together, and nobody stands two shifts running:
    seeds: 5
    steps:
      - advance: 5m
      - expect: g4.workplace == north and g1.workplace == east and g2.workplace == south and g3.workplace == west
      - advance: "18:16"
      - expect:
          - times("changing_of_the_guard") == 4
          - event: {name: gate_unmanned, count: 4}

  A gate that nobody can take is an event:
    steps:
      - update: {id: g3, attrs: {fatigue: 1}}
      - advance: 17m
      - expect:
          - times("changing_of_the_guard") == 3
          - event: {name: gate_unmanned, args: {gate: west}, count: 1}
