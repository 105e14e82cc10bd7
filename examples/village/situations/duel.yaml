# Shows: a contest. Only the rules are written, and each fencer finds his own tactics, as well as his skill allows.
attributes:
  swordsmanship: {type: number, default: 0.5, min: 0, max: 1}
  blade: {type: number, default: 1, min: 1}       # its reach, in paces

contests:
  duel:
    sides: [first, second]
    variables: {gap: 1, seconds: 0}               # `seconds` adds up both sides' moves
    each_side: {health: 10, stamina: 6}
    moves:
      strike:
        if: my_stamina >= 2
        duration: 1
        begins: [my_stamina -= 2, seconds += 1]
        outcomes:
          short: {if: gap > me.blade}
          blocked: {if: [gap <= me.blade, their_move == "block"]}
          hit: {if: [gap <= me.blade, their_move != "block"], weight: 9, effects: their_health -= 3}
          grazed: {if: [gap <= me.blade, their_move != "block"], effects: their_health -= 2}
      feint:                      # quick, but it tells only on one who blocks or rests
        if: my_stamina >= 1
        duration: 0.4
        begins: [my_stamina -= 1, seconds += 0.4]
        outcomes:
          fooled:
            if: [gap <= me.blade, their_move == "block"]
            effects: [their_health -= 2, 'their_stamina = max(0, their_stamina - 2)']
          pricked: {if: [gap <= me.blade, their_move == "rest"], effects: their_health -= 1}
          ignored: {if: 'gap > me.blade or their_move not in ["block", "rest"]'}
      block:
        if: my_stamina >= 1
        duration: 0.9
        begins: [my_stamina -= 1, seconds += 0.9]
      dodge:
        if: [my_stamina >= 1, gap < 3]
        duration: 0.4
        begins: [my_stamina -= 1, seconds += 0.4]
        effects: gap += 1
      step_in:
        if: gap > 1
        duration: 0.3
        begins: seconds += 0.3
        effects: gap = max(1, gap - 1)
      rest:
        duration: 1.5
        begins: seconds += 1.5
        effects: my_stamina = min(6, my_stamina + 4)
    over: health[0] <= 0 or health[1] <= 0 or seconds >= 40
    score: clamp(10 * (health[0] - health[1]) + stamina[0] - stamina[1], -1, 1)      # level on wounds, the fresher wins
    estimate: (health[0] - health[1] + (stamina[0] - stamina[1]) / 2) / 14
    skill: me.swordsmanship

situations:
  duel:
    tags: [violent]
    when: 17 <= hour < 20
    every: 5m
    cooldown: 1d
    roles:
      challenger: {tags: [adult], where: challenger.courage > 0.5}
      rival:
        tags: [adult]
        where:
          - linked(challenger, "dislikes", rival)
          - dist(challenger, rival) < 60
    variables: {result: 0}
    phases:
      - name: challenge
        play:
          challenger:
            - do: go_to(rival, within=2)
            - do: say(rival, "Draw, and we fight until one yields.")
      - name: fight
        marks:
          challenger: {at: challenger, face: rival}
          rival: {facing: challenger, distance: 2}
        contest: {play: 'duel(challenger, rival)', into: result}
        next:
          - {if: result > 0, to: challenger_won}
          - {if: result < 0, to: rival_won}
          - {to: drawn}
    outcomes:
      challenger_won: {effects: rival.courage -= 0.1}
      rival_won: {effects: challenger.courage -= 0.1}
      drawn: {}
    effects:
      - for fencer in [challenger, rival]: fencer.swordsmanship += 0.02
