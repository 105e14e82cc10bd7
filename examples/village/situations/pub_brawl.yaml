# Shows: a branch on what the game reports, newcomers, `keep`, cleanup, and a priority that takes people from a card game.
actions:
  brawl: {params: [opponent], duration: 20s}
  cheer: {duration: 10s}

lines:
  taunt:
    params: [foe]
    repeat_after: 7d
    say:
      cheat: You cheat, {foe}!
      outside: Say that again, {foe}. I dare you.
      blind_drunk: {if: self.drunk > 0.95, text: "I'll fight the both of you, {foe}!"}

situations:
  pub_brawl:
    tags: [violent]
    when: 18 <= hour < 23
    every: 20s
    chance: 0.1
    priority: 5
    cooldown: {for: 2d, per: [pub]}
    roles:
      pub: {kind: place, tags: [pub]}
      hothead:
        where:
          - hothead.drunk > 0.6
          - inside(hothead, pub)
        score: hothead.drunk
      target:
        where:
          - linked(hothead, "dislikes", target)
          - inside(target, pub)
      his_side:
        count: [0, 2]
        where:
          - linked(his_side, "friend", hothead)
          - inside(his_side, pub)
      other_side:
        count: [0, 2]
        where:
          - linked(other_side, "friend", target)
          - inside(other_side, pub)
      crowd:
        count: [0, 8]
        where: inside(crowd, pub)
        join: true                # whoever comes in joins the crowd
    where:
      - abs(len(his_side) - len(other_side)) <= 1
      - not any(has_tag(x, "guard") for x in near(pub, 20))
    # `where` is tested only when casting, so the guard is named again here.
    keep: not any(has_tag(x, "guard") for x in near(pub, 20))
    variables:
      winner: hothead if hothead.strength > target.strength else target
    phases:
      - name: insult
        play:
          hothead:
            do: say(target, line("taunt", target))
      - name: fight
        stay: true                # the trees may finish, but only an exit ends the fight
        marks:
          hothead: {at: hothead, face: target}
          target: {facing: hothead}
          his_side: {facing: target, distance: 1.8}
          other_side: {facing: hothead, distance: 1.8}
          crowd: {ring: hothead, distance: 4}
        play:
          hothead, his_side: {do: brawl(target)}
          target, other_side: {do: brawl(hothead)}
          crowd: {do: cheer()}
        exits:
          - {event: fight_won, bind: {winner: by, pub: at}, to: aftermath}
          - {after: 1m, to: aftermath}    # with no word from the game, the stronger wins
      - name: aftermath
        next:
          - {if: winner == hothead, to: hothead_won}
          - {to: target_won}
    outcomes:
      hothead_won:
        effects: link(target, "dislikes", hothead)
      target_won:
        effects: hothead.courage -= 0.1
    effects:
      - hothead.drunk -= 0.3
      - emit("brawl_over", pub=pub, winner=winner)
    cleanup:                      # however it ends
      hothead, target, his_side, other_side, crowd: {do: put_down_mug()}
