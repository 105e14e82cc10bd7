# A little of everything that has a body, plays, learns or is made. Some names would do harm as markup.
attributes:
  vigour: { type: number, default: 6 }
link_types:
  hates: {}
actions:
  speak: { params: [words], duration: 10m }
  climb_in: { duration: 1s }
shapes:
  long_hall: { box: [24, 6] }
ground:
  yard:
    walls:
      - [[-14, 8], [-4, 8], [-4, 12], [-14, 12]]
      - [[10, -6], [22, 4]]
routes:
  lanes:
    waypoints: { west: [-25, 4], cross: [0, 4], north: [0, 20] }
    edges: [[west, cross, north]]
influence_maps:
  menace: { tags: [bear], strength: 2, radius: 12 }
templates:
  bandit: { names: [rook], tags: [bandit], attrs: { vigour: [7, 9] } }
entities:
  - { id: ada, pos: [0, 0], facing: 0 }
  - { id: bo, pos: [1, 0] }
  - { id: cy, pos: [-20, -3] }
  - { id: di, pos: [-20.5, -3] }
  - { id: "<i>ed", pos: [-20, -3.5] }
  - { id: flo, pos: [8, 8] }
  - { id: bruin, pos: [18, 14], tags: [bear], attrs: { vigour: 30 } }
  - { id: hall, kind: place, pos: [0, -12], shape: long_hall }
lines:
  hello:
    say:
      plain: "<img src=x onerror=alert(1)> Good day to you all, and what a day it is."
contests:
  sparring:
    sides: [first, second]
    each_side: { health: me.vigour, breath: 3 }
    moves:
      swing:
        if: my_breath >= 1
        duration: 0.8
        begins: my_breath -= 1
        outcomes:
          hit: { if: their_move != "parry", weight: 3, effects: their_health -= 2 }
          grazed: { weight: 1, effects: their_health -= 1 }
      parry: { duration: 0.9 }
      breathe: { duration: 1, effects: "my_breath = min(3, my_breath + 2)" }
    over: health[0] <= 0 or health[1] <= 0
    score: (health[0] > 0) - (health[1] > 0)
    estimate: (health[0] - health[1]) / 10
    budget: 500
goals:
  break_in:
    atoms: { indoors: {} }
    rules:
      climb: { gives: indoors, effort: 2, learn: true, run: { do: climb_in() } }
    endings:
      inside: { needs: indoors, desire: 20 }
situations:
  practice:
    start: manual
    roles: { one: {}, other: {} }
    phases:
      - { name: spar, contest: { play: "sparring(one, other)" } }
  chat:
    start: manual
    roles: { host: {}, guests: { count: 2 } }
    marks: { guests: { ring: host, distance: 1.5 } }
    phases:
      - name: talk
        play:
          host: { do: 'speak(line("hello"))' }
          guests: { do: 'speak(line("hello"))' }
  burgle:
    start: manual
    roles: { who: {}, cue: {}, thing: {} }
    phases:
      - name: enter
        play:
          who: { sequence: [{ set: "associate(who, cue, thing, 0.4)" }, { goal: break_in() }] }
  hold_up:
    start: manual
    roles:
      victim: { tags: [bear] }
      gang:
        { count: 2, tags: [bandit], where: 'linked(gang, "hates", victim)', spawn: { template: bandit, at: victim } }
    phases:
      - { name: loom, play: { gang: { wait: 1m } } }
