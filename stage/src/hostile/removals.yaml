# The test fills in each @ with a statement, which may remove or move someone. Times are alike, so that much falls at one instant.
attributes: {scared: {type: bool}}
actions: {act: {duration: 10s}}
messages: {hello: {}}
routes: {streets: {waypoints: {west: [0, 0], east: [14, 0]}, edges: [{from: west, to: east, door: gate}]}}
types:
  bench:
    capacity: 1
    on_enter: {set: '@'}
    on_leave: {set: '@'}
    brain: [{wait: 30s}, {set: '@'}]
    offers: {rest: {run: {with_cleanup: {run: [{set: '@'}, {do: act()}, {set: '@'}], cleanup: {set: '@'}}}}}
  door:
    capacity: 1
    offers: {pass: {run: [{set: '@'}, {do: act()}, {set: '@'}]}}
tasks:
  work: {resume: 1h, run: {with_cleanup: {run: [{set: '@'}, {do: act()}, {set: '@'}], cleanup: [{set: '@'}, {do: act()}]}}}
  sit: {run: [{use: rest}, {set: '@'}, {use: rest}]}
  greet: {run: [{send: {message: hello, to: entity("bo")}}, {set: '@'}, {do: go_to(entity("ada"))}, {wait: 10s}]}
  fret: {run: [{parallel: [{do: act()}, {set: '@'}, {do: go_to(entity("di"))}]}, {set: self.scared = true}]}
  strive: {run: {goal: earn()}}
goals:
  earn:
    atoms: {there: {}, paid: {}}
    rules:
      come: {gives: there, effort: 1, run: [{set: '@'}, {do: go_to(entity("stool"))}]}
      toil: {needs: there, gives: paid, effort: 1, run: [{do: act()}, {set: '@'}]}
    endings: {rich: {needs: paid, desire: 10}}
brains:
  fright: {priority: 90, granted_by: [folk], when: self.scared, run: [{set: '@'}, {do: act()}, {set: self.scared = false}]}
  answer: {granted_by: [folk], "on": hello, run: [{set: '@'}, {wait: 10s}]}
schedules: {day: {entries: [{from: "00:00", to: "24:00", tasks: [work, sit, greet, fret, strive]}]}}
entities:
  - {id: gate, kind: object, type: door, pos: [7, 0]}
  - {id: bench, kind: object, type: bench, pos: [0, 0]}
  - {id: stool, kind: object, type: bench, pos: [14, 0]}
  - {id: ada, pos: [0, 0], tags: [folk], schedules: [day]}
  - {id: bo, pos: [0, 0], tags: [folk], schedules: [day]}
  - {id: cy, pos: [0, 0], tags: [folk], schedules: [day], embodied: true}
  - {id: di, pos: [14, 0], tags: [folk], schedules: [day]}
  - {id: ed, pos: [14, 0], tags: [folk], schedules: [day]}
  - {id: flo, pos: [14, 0], tags: [folk], schedules: [day]}
situations:
  chat:
    every: 30s
    cooldown: 0
    timeout: 40s
    roles: {a: {on_loss: recast}, b: {count: [1, 2], join: true}}
    phases:
      - name: talk
        play: {a: [{set: '@'}, {barrier: met}, {turn: {do: act()}}], b: [{barrier: met}, {turn: [{set: '@'}, {do: act()}]}]}
        effects: '@'
      - {name: part, play: {a: {set: '@'}, b: {set: '@'}}}
    effects: '@'
    cleanup: {b: [{set: '@'}, {wait: 10s}]}
    outcomes: {aborted: {effects: '@', then: {situation: nap, pin: {a: a}}}}
  nap:
    every: 1m
    cooldown: 0
    priority: 1
    roles: {a: {}, seat: {kind: object}}
    phases: [{name: doze, play: {a: [{set: '@'}, {wait: 10s}]}, exits: [{after: 10s, effects: '@', to: completed}]}]
    on_expiry: '@'
  wave:
    every: 20s
    cooldown: 0
    max_running: 1
    roles: {a: {overlay: true}}
    phases: [{name: wave, play: {a: [{set: '@'}, {do: act()}]}}]
