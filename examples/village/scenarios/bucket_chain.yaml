at: "02:00"
empty: true
only: [bucket_chain]
given:
  tasks:
    doze: {run: {do: sleep()}}
  schedules:
    asleep:
      priority: 100
      entries: [{from: "00:00", to: "24:00", tasks: [doze], interruptible: 50}]
  entities:
    - {id: near_well, kind: object, tags: [well], pos: [0, 0]}
    - {id: far_well, kind: object, tags: [well], pos: [200, 0]}
    - {id: barn, kind: place, pos: [46, 0]}       # needs six
    - {id: shed, kind: place, pos: [0, -20]}      # needs four
    - {id: n1, tags: [adult], pos: [3, 5], schedules: [asleep]}
    - {id: n2, tags: [adult], pos: [6, 5], schedules: [asleep]}
    - {id: n3, tags: [adult], pos: [9, 5], schedules: [asleep]}
    - {id: n4, tags: [adult], pos: [12, 5], schedules: [asleep]}
    - {id: n5, tags: [adult], pos: [15, 5], schedules: [asleep]}
    - {id: n6, tags: [adult], pos: [18, 5], schedules: [asleep]}
    - {id: n7, tags: [adult], pos: [21, 5], schedules: [asleep]}
    - {id: n8, tags: [adult], pos: [24, 5], schedules: [asleep]}
    - {id: n9, tags: [adult], pos: [27, 5], schedules: [asleep]}
    - {id: n10, tags: [adult], pos: [30, 5], schedules: [asleep]}

scenarios:
  It wakes sleepers, closes gaps, grows, and ends on the game's word:
    steps:
      - set: emit("fire", at=barn)
      - wait_for: {scene: {phase: pass, roles: {well: near_well, line: {count: 10}}}}
      - expect: {assignment: {npc: n3, actions: [{name: pass_bucket, args: {to: n4}}]}}
      - remove: n4
      - expect: {scene: {phase: form}}
      - wait_for: {assignment: {npc: n3, actions: [{name: pass_bucket, args: {to: n5}}]}}
      - put: {id: late, tags: [adult], pos: [1, 1]}
      - wait_for: {assignment: {npc: late, actions: [{name: pass_bucket, args: {to: n1}}]}}
      - set: emit("fire_out", at=shed)
      - expect: {scene: bucket_chain}
      - set: emit("fire_out", at=barn)
      - expect: {event: {kind: scene_ended, outcome: completed}}

  Two fires share the people by need:
    seeds: 3
    steps:
      - set: ['emit("fire", at=shed)', 'emit("fire", at=barn)']
      - advance: 0
      - expect:
          - scene: {roles: {fire: barn, line: {count: 6}}}
          - scene: {roles: {fire: shed, line: {count: 4}}}

  Too few to span the distance give up after a while:
    steps:
      - set: emit("fire", at=barn)
      - advance: 1m
      - remove: [n1, n2, n3, n4, n5]
      - advance: 119s
      - expect: {scene: bucket_chain}
      - advance: 1s
      - expect: {event: {kind: scene_ended, reason: keep}}
