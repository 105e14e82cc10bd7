# Shows: a formation, fleeing round walls, fuzzy rules, and an influence map that bends people's ways for days.
actions:
  sniff: {duration: 10s}
  snarl: {duration: 3s}

templates:
  wolf: {tags: [wolf], speed: 3, pos: [0, 45], attrs: {coin: 0}}

fuzzy:
  fear:
    inputs:
      courage: {faint: [0, 0, 0.3, 0.7], stout: [0.3, 0.7, 1, 1]}
      gap: {close: [0, 0, 6, 14], far: [6, 14, 100, 100]}
    output: {wary: [0, 0, 0.6], terrified: [0.4, 1, 1]}
    rules:
      - {if: gap.close or courage.faint, then: terrified}
      - {if: gap.far and courage.stout, then: wary}

senses:
  wolf:
    tags: [wolf]
    every: 2s
    noticed_by: [villager]
    effects: 'if not has_tag(self, "guard"): tag(self, "alarmed", 4m)'

influence_maps:
  dread: {radius: 25, half_life: 2d, route_cost: 10, avoided_by: [shaken]}

brains:
  panic:
    granted_by: [villager]
    priority: 80
    when: has_tag(self, "alarmed") and len(tagged("wolf")) > 0
    run:
      - find: {each: beast, in: 'tagged("wolf")'}
      - wait_until: fear(self.courage, dist(self, beast)) > 0.5       # the bold stand and stare until it comes close
      - set: tag(self, "shaken", 3d)
      - do: flee(beast, 40, speed=3.5)
      - do: cower()

situations:
  patrol:
    when: 15 <= hour < 16
    every: 1m
    priority: 10
    cooldown: 12h
    roles:
      leader: {tags: [night_watch], score: leader.age}
      ranks: {count: 3, tags: [night_watch]}
    phases:
      - name: fall_in
        play:
          leader, ranks: {do: 'go_to(point(0, -40), within=3)'}
      - name: march               # through both gates of the market
        marks:
          ranks: {formation: leader, abreast: 3, spacing: 1.5}
        play:
          leader:
            - do: go_to(entity("market"), speed=1)
            - do: go_to(point(0, 45), speed=1)

  wolf_in_the_square:
    when: 14 <= hour < 16
    every: 10m
    chance: 0.3
    cooldown: 6d
    roles:
      square: {kind: place, tags: [market]}
      beast: {tags: [wolf], spawn: {template: wolf}}
    phases:
      - name: prowl
        play:
          beast:
            states:
              come:
                run: {do: go_to(square)}
                next: scavenge
              scavenge:
                run:
                  repeat:
                    - do: sniff()
                    - do: go_to(choice(spots(square, 10)), speed=1)
                exits:
                  - {if: 'sum(has_tag(x, "guard") for x in near(self, 12)) >= 2', to: slink_off}
                  - {after: 2m, to: slink_off}
              slink_off:
                run:
                  - do: snarl()
                  - do: go_to(entity("north_gate"))
    effects: add_influence("dread", square, 1)
