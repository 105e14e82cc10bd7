at: "22:00"
empty: true
only: [ambush]
given:
  entities:
    - {id: crossing, kind: place, tags: [ford], pos: [0, 0]}
    - {id: lair, kind: place, tags: [hideout], pos: [80, 0], attrs: {coin: 0}}
    - {id: hero, kind: player, pos: [40, 0], attrs: {coin: 20, strength: 0.85}}

scenarios:
  They are made when he comes near, as strong as he is, and go when it is over:
    steps:
      - advance: 10m
      - expect: len(tagged("bandit")) == 0
      - &comes_near {update: {id: hero, pos: [10, 0]}}
      - wait_for: {scene: ambush}
      - expect:
          - len(tagged("bandit")) == 2
          - all(b.strength == 0.85 and b.coin == 0 for b in tagged("bandit"))
      - wait_for: {event: {kind: scene_ended, ending: robbed}}
      - advance: 3m
      - expect: len(tagged("bandit")) == 0 and hero.coin == 10 and lair.coin == 10

  Those who flee stay with a grudge, and are not used again:
    steps:
      - update: {id: hero, attrs: {strength: 0.3}}
      - *comes_near
      - wait_for: {scene: {phase: fight, roles: {bandits: {count: 2}}}}
      - set: kill(tagged("bandit")[0])
      - wait_for: {event: scene_ended}
      - advance: 3m
      - expect:
          - len(tagged("bandit")) == 1
          - all(not b.dead and b.strength == 0.3 and weight(b, "regard", hero) < -7 for b in tagged("bandit"))
          - all(dist(b, lair) < 5 for b in tagged("bandit"))
      - wait_for: {scene: ambush}
        within: 49h
      - expect: len(tagged("bandit")) == 3

  A fat purse draws four:
    steps:
      - update: {id: hero, attrs: {coin: 90}}
      - *comes_near
      - wait_for: {scene: {roles: {bandits: {count: 4}}}}

  The ford is safe by day:
    at: "12:00"
    steps:
      - *comes_near
      - advance: "20:59"
      - expect: {no_event: spawned}
      - wait_for: {scene: ambush}
        within: 2m
