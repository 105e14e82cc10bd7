at: 2d17h
empty: true
only: []
seeds: 3
given:
  entities:
    - {id: chapel, kind: place, tags: [church], pos: [0, 0]}
    - {id: square, kind: place, tags: [market], pos: [30, 0]}
    - {id: glade, kind: place, tags: [secluded], pos: [0, 30]}
    - {id: parson, tags: [priest, officer], pos: [1, 0]}
    - {id: bride, tags: [miller, guard, farmer], pos: [5, 5]}
    - {id: groom, pos: [5, 6]}
    - {id: mother, tags: [villager], pos: [9, 0]}
    - {id: aunt, tags: [villager], pos: [9, 1]}
    - {id: rival, tags: [villager], pos: [9, 2]}
    - {id: old_flame, pos: [20, 0], attrs: {courage: 1}}
  links:
    - {from: bride, type: betrothed, to: groom}
    - {from: bride, type: friend, to: aunt}
    - {from: mother, type: regard, to: bride, weight: 9}
    - {from: aunt, type: regard, to: bride, weight: 8}
    - {from: rival, type: regard, to: groom, weight: -7}

scenarios:
  Speeches follow the speaker's regard, and none is repeated:
    steps:
      - start: church_wedding
      - wait_for: {scene: {phase: vows}}
      - expect: all(3.5 < dist(g, chapel) < 4.5 for g in [mother, aunt, rival])
      - wait_for: {assignment: {npc: mother, actions: {includes: [{lines: {line: {id: $first}}}]}}}
      - wait_for: {assignment: {npc: aunt, actions: {includes: [{lines: {line: {id: $second}}}]}}}
      - wait_for: {assignment: {npc: rival, actions: {includes: [{lines: {line: {id: $third}}}]}}}
      - expect:
          - first != second and all(x in ["wedding_speech-proud", "wedding_speech-best"] for x in [first, second])
          - third in ["wedding_speech-luck", "wedding_speech-ale"]
      - wait_for: {scene: {phase: feast}}
      - expect: linked(bride, "spouse", groom)

  A former lover may object, and a timid couple call it off:
    seeds: [1]
    steps:
      - set: ['link(old_flame, "pines_for", groom)', bride.courage = 0.2, groom.courage = 0.2]
      - start: church_wedding
      - expect: {scene: {roles: {jilted: old_flame}}}
      - wait_for: {event: {kind: scene_ended, ending: called_off}}
      - expect: not linked(bride, "spouse", groom) and weight(bride, "regard", old_flame) < -3

  The barracks wedding keeps the base's feast:
    at: 2d19h
    steps:
      - start: barracks_wedding
      - wait_for: {scene: {phase: feast, roles: {venue: square}}}

  An elopement has only friends, and no feast:
    at: 2d21h
    steps:
      - start: elopement
      - wait_for: {event: {kind: scene_ended, outcome: completed, roles: {venue: glade, guests: [aunt]}}}
      - expect:
          - linked(bride, "spouse", groom)
          - no_event: {kind: scene_phase, phase: feast}
