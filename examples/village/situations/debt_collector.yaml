# Shows: the player as a role. He gets no orders: exits follow what he does, and the last of them needs nothing from him.
link_types:
  owes: {}                        # the weight is the sum

links:
  - {from: player, type: owes, to: bram, weight: 15}

situations:
  debt_collector:
    when: 8 <= hour < 20
    priority: 5
    limit: 2                      # in the whole playthrough
    cooldown: 1d
    roles:
      district: {kind: place, tags: [market]}
      debtor: {kind: player, where: 'inside(debtor, district)'}
      collector: {tags: [collector], where: 'linked(debtor, "owes", collector)'}
    variables:
      debt: weight(debtor, "owes", collector)
    exits:                        # these are open in every phase
      - {event: player_pays, bind: {collector: to}, if: debtor.coin >= debt, to: paid}
      - {event: player_attacks, bind: {collector: target}, to: fought}
      - {if: "not inside(debtor, district)", for: 20s, to: walked_off}
      - {after: 10m, to: walked_off}
    phases:
      - name: approach
        play:
          collector: {do: go_to(debtor)}
      - name: demand
        stay: true
        play:
          collector:
            do: say(debtor, "You owe me " + str(debt) + ".")
        exits:
          - {after: 2m, to: walked_off}
    outcomes:
      paid:
        effects:
          - transfer(debtor.coin, collector.coin, debt)
          - unlink(debtor, "owes", collector)
      fought:
        effects: link(collector, "enemy", debtor)
      walked_off:
        effects: link(debtor, "owes", collector, debt + 5)
