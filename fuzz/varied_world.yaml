attributes: {coin: {type: number, default: 5}, might: {type: number, default: 1}}
link_types: {regard: {min: -9, max: 9, half_life: 1h}}
actions: {say: {params: [words], duration: 4s}}
ground: {yard: {walls: [{line: [[6, -4], [6, 4]]}]}}
shapes: {hall: {box: [8, 4]}}
senses:
  shout: {at: by, seen: [by], loudness: 30}
  bear: {tags: [bear], every: 2s, effects: 'tag(self, "scared", 9s)'}
influence_maps: {menace: {tags: [bear], radius: 9, half_life: 1h, route_cost: 2}}
fuzzy:
  nerve:
    inputs: {gap: {near: [0, 0, 9], far: [2, 20, 20]}}
    output: {low: [0, 0, 1], high: [0, 1, 1]}
    rules: [{if: gap.near, then: low}, {if: gap.far, then: high}]
lines: {hello: {params: [to], say: {plain: "Hello, {to}.", rich: {if: to.coin > 9, text: Sir!}}}}
translations: {de: "hello-plain = Hallo, { $to }."}
templates: {thug: {names: [rook], tags: [thug], attrs: {might: [1, 5]}}}
contests:
  spar:
    each_side: {health: 4}
    budget: 200
    moves:
      swing: {duration: 3, outcomes: {hit: {weight: 2, effects: their_health -= 1}, miss: {weight: 1}}}
      rest: {duration: 2}
    over: min(health) <= 0
    score: health[0] - health[1]
tasks:
  graze:
    run:
      states:
        calm:
          run: {do: 'wander(entity("inn"))'}
          exits: [{if: 'nerve(dist(self, entity("bru"))) < 0.5', to: run}, {event: shout, to: run}]
        run: {run: [{set: 'add_influence("menace", self, 1)'}, {do: 'flee(entity("bru"), 12)'}], next: calm}
schedules: {day: {entries: [{from: "00:00", to: "24:00", tasks: [graze]}]}}
entities:
  - {id: inn, kind: place, pos: [12, 0], shape: hall}
  - {id: ewe, pos: [0, 0], schedules: [day], detail: steered}
  - {id: bru, pos: [14, 9], tags: [bear]}
  - {id: ada, pos: [1, 2], tags: [folk]}
  - {id: bo, pos: [9, 1], tags: [folk]}
  - {id: cy, pos: [9, 3], tags: [lone]}
decks: {small: {every: 10s}}
situations:
  meeting: {abstract: true, roles: {a: {tags: [folk]}, b: {tags: [folk]}}, marks: {b: {facing: a}}}
  quarrel:
    extends: meeting
    deck: small
    phases:
      - {name: greet, play: {a: {do: 'say(line("hello", b))'}}, effects: ['weight(a, "regard", b) -= random(1, 3)', 'emit("shout", by=a)']}
      - {name: fight, contest: 'spar(a, b)'}
  hold_up:
    limit: 1
    roles: {victim: {tags: [lone]}, gang: {tags: [thug], where: gang.might > 2, spawn: {template: thug, at: victim}}}
    phases: [{name: close, play: {gang: {wait: 40s}}, effects: kill(victim)}]
