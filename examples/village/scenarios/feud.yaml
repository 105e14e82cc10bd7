at: "12:00"
empty: true
only: []
given:
  entities:
    - {id: gil, tags: [villager], pos: [0, 0]}
    - {id: hana, tags: [villager], pos: [0, 2]}
    - {id: osric, tags: [villager], pos: [10, 0]}
    - {id: quin, tags: [villager], pos: [10, 2]}
    - {id: parson, tags: [priest], pos: [0, 20]}
  links:
    - {from: gil, type: spouse, to: hana}
    - {from: osric, type: kin, to: quin}
    - {from: gil, type: regard, to: osric, weight: -4}

scenarios:
  An insult and a kindness count with both families:
    steps:
      - start: insult
      - advance: 1m
      - expect:
          - round(weight(osric, "regard", gil)) == -3
          - round(weight(quin, "regard", gil)) == -1 and round(weight(osric, "regard", hana)) == -1
      - start: {situation: kindness, pin: {doer: hana, target: osric}}
      - advance: 15m
      - expect: weight(osric, "regard", hana) > 0.9 and weight(quin, "regard", hana) > 0.6

  Regard is bounded, and halves in a fortnight:
    steps:
      - &no_plot {call: stop_plot, with: {name: feud, run: mill_race}}
      - set: weight(osric, "regard", gil) = -9
      - start: {situation: insult, pin: {doer: gil, target: osric}}
      - advance: 1m
      - expect: -10 <= weight(osric, "regard", gil) < -9.99
      - advance: 14d
      - expect: abs(weight(osric, "regard", gil) + 5) < 0.01

  A death passes the grudge to the kin, once:
    only: [grudge_inherited]
    steps:
      - set: [kill(gil), 'emit("body_found", entity=gil)']
      - advance: 1h
      - expect:
          - round(weight(hana, "regard", osric)) == -4
          - event: {kind: plot_ended, run: mill_race, ending: left_to_the_kin}

  Two feuds run at once, and each ends by itself:
    given:
      entities:
        - {id: ulf, tags: [villager], pos: [100, 0]}
        - {id: jory, tags: [villager], pos: [110, 0]}
      links:
        - {from: ulf, type: regard, to: jory, weight: -10}
    steps:
      - wait_for: {event: {kind: plot_ended, run: boundary, ending: peace}}
        within: 3d
      - expect:
          - weight(ulf, "regard", jory) == 0 and weight(osric, "regard", gil) < -2
          - no_event: {kind: plot_ended, run: mill_race}
      - wait_for: {event: {kind: plot_ended, run: mill_race, ending: peace}}
        within: 7d
