at: "06:00"
empty: true
given:
  entities:
    - {id: village, kind: place, attrs: {coin: 100}}
    - {id: nan, tags: [villager, adult], pos: [0, 0], attrs: {age: 70, coin: 30, strength: 0.7}}
    - {id: pa, tags: [villager, adult], pos: [1, 0], attrs: {strength: 0.7}}
    - {id: ma, tags: [villager, adult], pos: [2, 0]}
    - {id: tot, tags: [villager, child], pos: [3, 0], attrs: {age: 6}}
  links:
    - {from: pa, type: spouse, to: ma}
only: [small_event]

scenarios:
  The rare ones happen too:
    steps:
      - advance: 7d
      - expect: times("white_stag") > 0 and times("lost_ring") > 0 and times("giant_marrow") > 0
