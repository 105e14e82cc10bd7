# Shows: a cooldown for each pair, and a branch that is drawn by utility.
situations:
  shakedown:
    tags: [crime]
    every: 1m
    priority: 10                  # enough to take a guard from his watch
    cooldown: {for: 3d, per: [guard, trader]}
    roles:
      guard: {tags: [guard, corrupt]}
      trader:
        tags: [trader]
        where:
          - dist(guard, trader) <= 30
          - trader.coin == max(x.coin for x in near(guard, 30) if has_tag(x, "trader"))
    where: not any(has_tag(x, "officer") and has_tag(x, "honest") for x in near(trader, 40))
    variables:
      fee: max(1, floor(trader.coin / 10))
    phases:
      - name: demand
        play:
          guard:
            - do: go_to(trader)
            - do: say(trader, "It would be a pity if anything happened to your stall.")
        next:
          - {if: trader.coin >= fee, weight: (1 - trader.courage) * guard.strength, to: paid}
          - {weight: trader.courage, to: refused}
          - {to: refused}         # if neither has any weight
    outcomes:
      paid:
        effects: transfer(trader.coin, guard.coin, fee)
      refused:
        effects: link(guard, "dislikes", trader)
    effects: link(trader, "dislikes", guard)
