at: "12:00"
empty: true
only: [market_queue]
given:
  entities:
    - {id: barrow, kind: place, tags: [stall], pos: [200, 0], radius: 3}
    - {id: hawker, pos: [200, 0], attrs: {coin: 0}}
    - {id: third, pos: [230, 0]}
    - {id: first, pos: [205, 0]}
    - {id: second, pos: [215, 5]}
  links:
    - {from: hawker, type: keeps, to: barrow}
always: hawker.coin == len(tagged("served"))

scenarios:
  They stand in order of arrival, and move up:
    seeds: 3
    steps:
      - advance: 30s
      - expect:
          - doing: {first: buy, second: [], third: []}
          - dist(first, barrow) < dist(second, barrow) < dist(third, barrow) < 4
      - remember: {head: first.pos.x, middle: second.pos.x}
      - put: {id: late, pos: [200, 2]}            # nearer than those who wait
      - wait_for: {doing: {second: buy}}
      - advance: 10s
      - expect:
          - second.pos.x == head and third.pos.x == middle
          - dist(late, barrow) > dist(third, barrow)
      - wait_for: {event: {kind: scene_ended, outcome: completed}}
      - expect: hawker.coin == 4

  The ninth waits until there is room:
    steps:
      - put: [{id: b4, pos: [210, 1]}, {id: b5, pos: [210, 2]}, {id: b6, pos: [210, 3]}, {id: b7, pos: [210, 4]},
              {id: b8, pos: [210, 5]}, {id: b9, pos: [210, 6]}]
      - advance: 30s
      - expect: {scene: {roles: {buyers: {count: 8}}}}
      - wait_for: {event: {kind: scene_ended, outcome: completed}}
      - expect: hawker.coin == 9
