# Shows: a goal that learns from failure (see plots/get_in.yaml), and a suspicion that grows from what is seen together.
link_types:
  wears: {}

entities:
  - {id: cellar_door, kind: object, tags: [cellar, locked], pos: [84, 64]}
  - {id: cellar_window, kind: object, pos: [88, 56]}
  - {id: cellar_key, kind: object, pos: [30, -25]}          # at the forge, for mending
  - {id: mastiff, kind: object, tags: [dog], pos: [90, 55]}
  - {id: red_cloak, kind: object}

links:
  - {from: cellar_key, type: unlocks, to: cellar_door}
  - {from: cellar_window, type: beside, to: cellar_door}
  - {from: lem, type: wears, to: red_cloak}

senses:
  break_in: {at: by, seen: [door, cloak]}         # it is too dark to see a face

situations:
  burglary:
    tags: [crime]
    when: 22 <= hour < 22.5
    every: 10m
    cooldown: 12h
    roles:
      door: {kind: object, tags: [cellar]}
      burglar: {}
      owner: {tags: [squire], reserve: false, score: owner.coin}
      cloak: {kind: object, where: 'linked(burglar, "wears", cloak)'}
    phases:
      - name: get_in
        play:
          burglar: {goal: get_in(door)}
        exits:
          - {event: dog_barks, bind: {burglar: at}, to: chased_off}
        next: got_in
    outcomes:
      chased_off: {}
      got_in:
        effects:
          - transfer(owner.coin, burglar.coin, min(owner.coin, 10))
          - tag(door, "locked")
          - for key in backlinks(door, "unlocks"): unlink(burglar, "owns", key)
    effects: emit("break_in", by=burglar, door=door, cloak=cloak)

  accusation:
    tags: [tense]
    when: 8 <= hour < 20
    every: 10m
    cooldown: 3d
    roles:
      door: {kind: object, tags: [cellar], reserve: false}
      accuser: {tags: [adult]}
      wearer: {}
      cloak: {kind: object, reserve: false, where: 'linked(wearer, "wears", cloak)'}
    where: association(accuser, door, cloak) > 0.4          # once gives 0.3
    phases:
      - name: accuse
        play:
          accuser:
            - do: go_to(wearer, within=2)
            - do: say(wearer, "Twice I have seen that cloak at the cellar.")
    effects: link(accuser, "dislikes", wearer)
