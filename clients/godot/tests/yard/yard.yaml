attributes:
  bows: {type: number}
actions:
  bow: {params: [depth], duration: 5s}
  preach: {duration: 20h}
tasks:
  bow: {run: [{do: bow(0.5)}, {set: [self.bows += 1, 'emit("bowed")']}]}
  preach: {run: {do: preach()}}
schedules:
  bowing: {entries: [{from: "00:00", to: "24:00", tasks: [bow]}]}
  preaching: {entries: [{from: "00:00", to: "24:00", tasks: [preach]}]}
entities:
  - {id: Žofie "Z", pos: [1, 0], schedules: [bowing]}
  - {id: priest, pos: [2, 0], schedules: [preaching]}
  - {id: runner, tags: [runner], pos: [3, 0]}
  - {id: hermit, pos: [500, 0]}
  - {id: player, kind: player, pos: [0, 0]}
  - {id: gate, kind: place, pos: [3, 40]}
ground:
  yard: {walls: [[[-10, 20], [10, 20]]]}
situations:
  antics:
    start: manual
    roles: {runner: {tags: [runner]}}
    phases:
      - {name: flee, play: {runner: {do: 'flee(entity("gate"), 8)'}}}
      - {name: point, play: {runner: {do: 'go_to(point(3, 30), within=2, speed=3)'}}}
      - name: follow
        play: {runner: {do: 'follow(entity("priest"), 2)'}}
        exits: [{if: 'dist(runner, entity("priest")) < 2.01', to: wander}]
      - name: wander
        play: {runner: {do: 'wander(entity("gate"))'}}
        exits: [{if: 'dist(runner, entity("gate")) < 6', to: completed}]
  errand:
    start: manual
    roles: {runner: {tags: [runner]}}
    phases: [{name: go, play: {runner: {do: 'go_to(entity("gate"))'}}}]
