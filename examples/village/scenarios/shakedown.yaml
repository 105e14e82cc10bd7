at: "12:00"
empty: true
only: [shakedown]
given:
  entities:
    - {id: thug, tags: [guard, corrupt], pos: [0, 0], attrs: {coin: 0, strength: 1}}
    - {id: rich, tags: [trader], pos: [5, 0], attrs: {coin: 100, courage: 0}}
    - {id: modest, tags: [trader], pos: [0, 5], attrs: {coin: 50, courage: 1}}

scenarios:
  The timid pay, the brave refuse, and each pair has its own cooldown:
    seeds: 5
    steps:
      - advance: 10m
      - expect: thug.coin == 10 and times("shakedown") == 1
      - update: {id: modest, attrs: {coin: 200}}
      - advance: 10m
      - expect:
          - event: {kind: scene_ended, ending: refused, roles: {trader: modest}}
          - thug.coin == 10 and times("shakedown") == 2

  An honest officer keeps him in check:
    steps:
      - put: {id: captain, tags: [officer, honest], pos: [20, 0]}
      - advance: 10m
      - expect: times("shakedown") == 0
