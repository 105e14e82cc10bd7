attributes: {coin: {type: number, default: 5, per_hour: 1}}
link_types: {knows: {symmetric: true, expires: 1h}}
actions: {say: {params: [to], duration: 9s}}
messages: {hello: {}}
types:
  bench: {capacity: 1, offers: {rest: {run: {with_cleanup: {run: {wait: 20s}, cleanup: {wait: 3s}}}}}}
tasks:
  stroll:
    run:
      - {use: {offer: rest, at: entity("bench")}}
      - {send: {message: hello, to: entity("di")}}
      - {parallel: [{do: go_to(entity("di"))}, {timeout: {after: 9s, run: {wait_until: self.coin > 99}}}]}
schedules: {day: {entries: [{from: "00:00", to: "24:00", tasks: [stroll]}]}}
entities:
  - {id: bench, kind: object, type: bench, pos: [5, 0], radius: 2}
  - {id: ada, pos: [0, 0], schedules: [day], beliefs: [bo], fade: 1h}
  - {id: bo, pos: [9, 9], tags: [old], embodied: true}
  - {id: cy, pos: [1, 9]}
  - {id: di, pos: [20, 0]}
links: [{from: bo, type: knows, to: cy}]
situations:
  chat:
    cooldown: {for: 30s, per: [a]}
    timeout: 25s
    roles: {a: {tags: [old]}, b: {count: [1, 2], where: 'linked(a, "knows", b)'}}
    variables: {rounds: 0}
    keep: {if: a.coin > 0, grace: 5s}
    phases: [{name: talk, play: {a: {turn: {do: say(b)}}, b: {turn: {do: say(a)}}}}]
    cleanup: {b: {wait: 8s}}
    outcomes: {aborted: {then: {situation: chat, pin: {a: a}, after: 20s}}}
watches: {rich: {roles: {a: {where: a.coin > 5}}}}
