# A plot: the captain learns that one of her guards takes bribes. The short way is a trader's word. If the trader
# is gone or frightened, somebody has to fetch the guard's ledger from the strongroom.
plots:
  crooked_guard: &bribery
    when: day >= 1
    args: {crook: mark, witness: zed, captain: tova}
    params: [crook, witness, captain]
    actors: [crook]
    atoms:
      witness_willing: exists(witness) and not has_tag(witness, "frightened")
      crook_at_large: exists(crook) and not has_tag(crook, "fled")
      ledger_hidden: exists(entity("ledger")) and len(backlinks(entity("ledger"), "owns")) == 0
      ledger_found: len(backlinks(entity("ledger"), "owns")) > 0
      suspected: {}
      # The game says so when the player brings her evidence of his own.
      denounced: {gained: {event: denounced, bind: {crook: who}}}
      proven: {}
      disgraced: has_tag(crook, "disgraced")
    rules:
      complain:
        needs: witness_willing
        unless: suspected
        gives: suspected
        effort: 1
        request: {situation: complaint, pin: {plaintiff: witness, captain: captain}}
        within: 12h
      testify:
        needs: [suspected, witness_willing]
        gives: proven
        effort: 1
        request: {situation: testimony, pin: {witness: witness, captain: captain}, after: 2h}
        within: 12h
      search:
        takes: ledger_hidden
        gives: ledger_found
        effort: 4
        request: {situation: strongroom_search, pin: {crook: crook}}
        within: 12h
      hand_over:
        needs: ledger_found
        gives: proven
        effort: 2
        request: {situation: ledger_handover, pin: {captain: captain}}
        within: 12h
      believe_the_player:
        takes: denounced
        gives: proven
      dismiss:
        needs: [proven, crook_at_large]
        gives: disgraced
        effort: 1
        request: {situation: dismissal, pin: {crook: crook, captain: captain}, priority: 20, after: 30m}
        within: 12h
      # A forecast: once he is suspected, it pays him to lean on the witness.
      frighten:
        by: crook
        needs: suspected
        unless: proven
        takes: witness_willing
        rate: 0.25
        effort: 0.1
    desires:
      breathing_space: {unless: [witness_willing, proven], desire: {crook: 2}}
    endings:
      justice:
        needs: disgraced
        desire: {self: 20, crook: -10}
        effects: emit("guard_disgraced", who=crook)
      escape:
        unless: crook_at_large
        desire: {self: 0, crook: 1}

  # The same plot for other people. This witness scares easily, so it goes the long way.
  second_crooked_guard:
    <<: *bribery
    when: day >= 2
    args: {crook: sten, witness: yara, captain: tova}
