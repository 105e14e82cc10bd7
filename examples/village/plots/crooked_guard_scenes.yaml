# The situations that the plot `crooked_guard` asks for, and their props. Priority 10 takes the captain from her watch.
entities:
  - {id: strongroom_door, kind: object, tags: [locked], pos: [74, -75]}
  - {id: strongroom_window, kind: object, pos: [76, -79]}
  - {id: strongroom_key, kind: object, pos: [66, -72]}
  - {id: ledger, kind: object, pos: [76, -76]}

links:
  - {from: strongroom_key, type: unlocks, to: strongroom_door}
  - {from: strongroom_window, type: beside, to: strongroom_door}

situations:
  complaint:
    start: manual
    tags: [plot]
    when: 8 <= hour < 20
    priority: 10
    roles:
      plaintiff: {}
      captain: {}
    phases:
      - name: complain
        play:
          plaintiff:
            - do: go_to(captain)
            - do: say(captain, "One of yours has his hand in my purse.")
    then: {situation: intimidation, pin: {witness: plaintiff}, if: plaintiff.courage < 0.6, after: 20m, within: 1h}

  # What the plot's rule `frighten` foresees.
  intimidation:
    start: manual
    tags: [crime]
    priority: 50                  # he will get out of bed for this
    roles:
      witness: {}
      crook: {tags: [guard, corrupt]}
    phases:
      - name: threaten
        play:
          crook:
            - do: go_to(witness)
            - do: talk(witness, "what becomes of those who tell tales")
    effects: tag(witness, "frightened")

  testimony:
    start: manual
    tags: [plot]
    when: 8 <= hour < 20
    priority: 10
    roles:
      witness: {}
      captain: {}
    phases:
      - name: summon
        play:
          witness: {do: go_to(captain)}
      - name: swear
        play:
          witness:
            do: say(captain, "I paid him every market day, and I will swear to it.")

  strongroom_search:
    start: manual
    tags: [plot]
    roles:
      crook: {reserve: false}
      searcher:
        tags: [adult]
        where: not has_tag(searcher, "guard")
        score: searcher.courage + weight(searcher, "dislikes", crook)
    phases:
      - name: break_in
        play:
          searcher: {goal: get_in(entity("strongroom_door"))}
      - name: rummage
        play:
          searcher:
            - do: go_to(entity("ledger"))
            - do: take_thing(entity("ledger"))
    effects: link(searcher, "owns", entity("ledger"))

  ledger_handover:
    start: manual
    tags: [plot]
    when: 8 <= hour < 20
    priority: 10
    roles:
      captain: {}
      finder:
        where: linked(finder, "owns", entity("ledger"))
    phases:
      - name: hand_over
        play:
          finder:
            - do: go_to(captain)
            - do: say(captain, "Read this.")
    effects:
      - unlink(finder, "owns", entity("ledger"))
      - link(captain, "owns", entity("ledger"))

  dismissal:
    start: manual
    tags: [plot]
    when: 8 <= hour < 20
    priority: 10
    roles:
      captain: {}
      crook: {}
    phases:
      - name: dismiss
        play:
          captain:
            - do: go_to(crook)
            - do: say(crook, "One more coin and you hang. Give me your keys.")
    effects:
      - untag(crook, "corrupt")
      - tag(crook, "disgraced")
