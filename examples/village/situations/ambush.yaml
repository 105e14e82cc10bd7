# Shows: people who are made for a scene, to the player's measure. Those who get away stay in the world, and the rest go.
# It waits for the player, so a rehearsal needs `--events` to walk him to the ford.
entities:
  - {id: ford, kind: place, tags: [ford], pos: [150, -10], radius: 8}
  - {id: bandit_camp, kind: place, tags: [hideout], pos: [230, -60], radius: 8, attrs: {coin: 0}}

templates:
  bandit:
    names: [rook, vex, morl, tansy, grig]
    tags: [bandit]
    attrs: {job: bandit, coin: 0, age: {whole: [18, 45]}, courage: [0.1, 0.9]}

actions:
  set_upon: {params: [whom], duration: 1m}

lines:
  stand_and_deliver:
    say:
      purse: Your purse, and be quick.
      toll: There is a toll on this ford.
      late: Out late, friend?
      hands: Hands where I can see them.

situations:
  ambush:
    tags: [violent]
    when: hour >= 21 or hour < 5
    cooldown: 2d
    roles:
      ford: {kind: place, tags: [ford]}
      camp: {kind: place, tags: [hideout]}
      victim: {kind: player, where: 'dist(victim, ford) < 25'}
      bandits:
        count: [1, 4]             # so that the last man is still in the scene, and can flee
        tags: [bandit]
        where:
          - bandits.strength == victim.strength
          - not has_tag(bandits, "fled")
        spawn: {template: bandit, at: ford, stay: 'has_tag(bandits, "fled")'}
    where: len(bandits) >= min(4, 2 + victim.coin // 30)    # a fat purse draws more
    exits:
      - {if: 'dist(victim, ford) > 60', to: outran}
    phases:
      - name: close_in
        marks:
          bandits: {ring: victim, distance: 2}
        play:
          bandits: {turn: {do: 'say(victim, line("stand_and_deliver"))'}}
      - name: fight
        play:
          bandits: {repeat: {do: set_upon(victim)}}
        exits:                    # the game reports each kill with `dead: true`
          - {event: died, bind: {bandits: entity}, to: routed}
          - {after: 3m, to: robbed}
    outcomes:
      outran: {}
      robbed:
        effects: transfer(victim.coin, camp.coin, victim.coin // 2)
      routed:
        effects:
          - for b in bandits:
              - if not b.dead: ['tag(b, "fled")', 'weight(b, "regard", victim) -= 8']
    cleanup:
      bandits: {do: go_to(camp)}
