at: "15:00"
empty: true
only: [funeral]
given:
  entities:
    - {id: yard, kind: place, tags: [graveyard], pos: [20, 0]}
    - {id: old_tom, pos: [0, 0]}
    - {id: parson, tags: [priest], pos: [5, 5]}
    - {id: curate, tags: [priest], pos: [5, 6]}
    - {id: b1, tags: [adult], pos: [1, 0], attrs: {strength: 0.8}}
    - {id: b2, tags: [adult], pos: [2, 0], attrs: {strength: 0.8}}
    - {id: b3, tags: [adult], pos: [3, 0], attrs: {strength: 0.8}}
    - {id: b4, tags: [adult], pos: [30, 0], attrs: {strength: 0.8}}
    - {id: son, pos: [0, 9]}
    - {id: grandson, pos: [0, 9]}
    - {id: his_cousin, pos: [0, 9]}
  links:
    - {from: old_tom, type: kin, to: son}
    - {from: son, type: kin, to: grandson}
    - {from: grandson, type: kin, to: his_cousin}

scenarios:
  It is held at ten the next day, once, by whichever priest is alive:
    steps:
      - set: [kill(old_tom), 'emit("body_found", entity=old_tom)']
      - advance: "03:00"
      - expect: not any(busy(x) for x in [parson, curate, b1, son])
      - remove: parson
      - advance: "09:59"
      - expect: {no_scene: funeral}
      - advance: 1m
      - expect:
          - scene: {situation: funeral, roles: {dead: old_tom, priest: curate, mourners: [son, grandson]}}
      - advance: 1d
      - expect:
          - times("funeral") == 1 and has_tag(old_tom, "buried")
          - no_event: unburied

  Without four bearers it is given up, and says so:
    steps:
      - set: kill(old_tom)
      - remove: b4
      - advance: 21h
      - expect:
          - event: {kind: ticket_expired, situation: funeral, reason: impossible}
          - event: {name: unburied, args: {who: old_tom}}
