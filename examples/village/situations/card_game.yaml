# Shows: a prop and a mark for each member, lines, turns, a loop, joining and leaving in one phase only, and effects on abort.
variables:
  poor_box: {type: number, min: 0}

actions:
  play_card: {params: [line], duration: 20s}

lines:
  table_talk:
    params: {pot: number}
    say:
      my_turn: My turn, is it?
      poor_hand: Who dealt this?
      try_this: Beat that, if you can.
      big_pot: {if: pot >= 8, text: "{pot} coins on the table. That will do nicely."}
      nearly_broke: {if: self.coin < 3, text: "This is my last, so be gentle."}

situations:
  card_game:
    when: 17 <= hour < 23
    every: 1m
    cooldown: {for: 2h, each: [players]}
    roles:
      table: {kind: object, tags: [table]}
      players:
        count: [3, 4]
        tags: [gambler]
        where:
          - players.coin >= 2
          - dist(players, table) < 15
        join: {in: [between_hands]}
        leave: {if: players.coin < 2, in: [between_hands]}
      seat:
        kind: object
        one_per: players          # in a player's tree, `seat` is his own
        where: linked(table, "seat", seat)
    where: not any(linked(a, "enemy", b) for a in players for b in players)
    score: sum(linked(a, "friend", b) for a in players for b in players)
    variables:
      stake: 2
      pot: 0
      hands: 0
      winner: {type: entity}
    marks:
      players: {at: seat, face: table}
    phases:
      - name: between_hands
        play:
          players: {do: sit_down(seat)}
        effects:                  # all stake, or none does
          - for p in players: transfer(p.coin, pot, stake)
          - winner = players[0]
      - name: hand
        play:
          players:
            repeat:
              times: 2
              run:
                turn:
                  - do: play_card(line("table_talk", pot))
                  - random: [{run: {set: winner = self}}, {run: {wait: 0}}]
        effects:
          - transfer(pot, (winner if winner in players else players[0]).coin, pot)
          - hands += 1
        next:
          - {if: hands < 5 and sum(p.coin >= stake for p in players) >= 3, to: between_hands}
    outcomes:
      aborted:
        effects:
          - for p in players: transfer(pot, p.coin, min(pot, stake))
          - transfer(pot, poor_box, pot)    # the stake of anyone who was called away earlier
    cleanup:
      players: {do: stand_up()}
