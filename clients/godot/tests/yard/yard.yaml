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
situations:
  errand:
    start: manual
    roles: {runner: {tags: [runner]}}
    phases: [{name: go, play: {runner: {do: 'go_to(entity("gate"))'}}}]
