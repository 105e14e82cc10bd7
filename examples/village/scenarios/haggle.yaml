at: "12:00"
empty: true
only: []
given:
  entities:
    - {id: booth, kind: place, tags: [stall], pos: [0, 0], radius: 3}
    - {id: pot, kind: object, attrs: {price: 10}}
    - {id: potter, pos: [0, 0], attrs: {coin: 0}}
    - {id: ann, tags: [adult], pos: [1, 0], attrs: {coin: 12}}
  links:
    - {from: potter, type: keeps, to: booth}
    - {from: potter, type: stocks, to: pot}

scenarios:
  Item and coin change hands together:
    steps:
      - start: haggle
      - advance: 2m
      - expect: linked(ann, "owns", pot) and not linked(potter, "stocks", pot) and potter.coin == 8 and ann.coin == 4

  Neither does if the buyer is robbed meanwhile:
    steps:
      - start: haggle
      - advance: 2s
      - update: {id: ann, attrs: {coin: 3}}
      - advance: 2m
      - expect:
          - event: {kind: scene_ended, outcome: aborted, reason: effects_failed}
          - linked(potter, "stocks", pot) and not linked(ann, "owns", pot) and potter.coin == 0 and ann.coin == 3

  Neither does if the item vanishes:
    steps:
      - start: haggle
      - advance: 2s
      - remove: pot
      - advance: 2m
      - expect:
          - event: {kind: scene_ended, outcome: aborted, reason: lost}
          - potter.coin == 0 and ann.coin == 12
