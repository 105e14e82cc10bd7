# Shows: casting on what people believe, an exit on what is true, and a cast handed on to the next scene.
actions:
  embrace: {params: [whom], duration: 15m}

situations:
  lovers_unseen:
    tags: [romance]
    when: hour >= 21 or hour < 4
    every: 5m
    cooldown: {for: 2d, per: [strayer, lover]}
    roles:
      spot: {kind: place, tags: [secluded], reserve: true}
      strayer: {}
      lover: {where: 'linked(strayer, "lover", lover)'}
      spouse: {reserve: false, where: 'linked(strayer, "spouse", spouse)'}
    where:
      - all(believed_dist(x, s, spot) > 40 for x in [strayer, lover] for s in links(strayer, "spouse") + links(lover, "spouse"))
    phases:
      - name: steal_away
        play:
          strayer: {do: go_to(spot)}
          lover: {do: go_to(spot)}
        effects: emit("slipped_away", spouse=spouse, spot=spot)
      - name: together
        play:
          strayer: {do: embrace(lover)}
          lover: {do: embrace(strayer)}
        exits:
          - {if: "dist(spouse, spot) < 15 and not spouse.held", to: caught}
    outcomes:
      caught:
        then:                     # with no wait, so nothing else can take the three in between
          situation: confrontation
          pin: {wronged: spouse, strayer: strayer, lover: lover}
          within: 1m

  # A timid spouse would rather not know.
  suspicion:
    trigger: {event: slipped_away, bind: {spouse: spouse, spot: spot}, if: spouse.courage >= 0.4, after: 3m}
    priority: 20
    roles:
      spouse: {}
      spot: {kind: place}
    phases:
      - name: search
        play:
          spouse: {do: go_to(spot)}
        exits:
          - {if: 'dist(spouse, spot) < 15', to: completed}

  confrontation:
    start: manual
    priority: 30
    roles:
      wronged: {}
      strayer: {}
      lover: {}
    phases:
      - name: words
        play:
          wronged:
            - do: go_to(strayer)
            - turn: {do: 'say(strayer, "So this is where you go.")'}
            - turn: {do: 'say(lover, "And you: get out of my sight.")'}
          strayer:
            turn:
              do: say(wronged, "It is not what it looks like.")
    effects:
      - link(wronged, "enemy", lover)
      - unlink(wronged, "trusts", strayer)
