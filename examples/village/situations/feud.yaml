# Shows: a feeling that is bounded, fades and spreads through families, and one plot that runs twice at once.
link_types:
  regard: {min: -10, max: 10, half_life: 14d}

links:
  - {from: gil, type: regard, to: osric, weight: -4}
  - {from: osric, type: regard, to: gil, weight: -3}
  - {from: ulf, type: regard, to: jory, weight: -3}
  - {from: jory, type: regard, to: ulf, weight: -4}

conditions:
  family:
    params: [who]
    value: '[x for x in links(who, "kin") + links(who, "spouse") if not x.dead]'

actions:
  lend_a_hand: {params: [to], duration: 10m}

lines:
  jibe:
    params: [other]
    say:
      measure: Still giving short measure, {other}?
      fence: Your fence has walked again, {other}.
      father: Your father was no better.
      grave: {if: 'weight(self, "regard", other) < -7', text: "I will dance on your grave, {other}."}

situations:
  # What one does to another counts with both their families.
  good_or_ill_turn:
    abstract: true
    tags: [feud]
    when: 8 <= hour < 21
    every: 10m
    cooldown: [{for: 3h}, {for: 1d, per: [doer, target]}]
    roles:
      doer: {tags: [villager]}
      target: {tags: [villager]}
    effects:
      - weight(target, "regard", doer) += worth
      - 'for x in family(target): if x != doer: weight(x, "regard", doer) += worth / 3'
      - 'for x in family(doer): if x != target: weight(target, "regard", x) += worth / 3'

  insult:
    extends: good_or_ill_turn
    where: ['weight(doer, "regard", target) < -2', 'dist(doer, target) < 30']
    variables: {worth: -3}
    phases:
      - name: jibe
        play:
          doer: [{do: go_to(target)}, {do: 'say(target, line("jibe", target))'}]

  kindness:
    extends: good_or_ill_turn
    where: ['-2 < weight(target, "regard", doer) < 0', 'dist(doer, target) < 30']
    variables: {worth: 2}
    phases:
      - name: help
        play:
          doer: [{do: go_to(target)}, {do: lend_a_hand(target)}]

  grudge_inherited:
    tags: [feud]
    trigger: {event: [died, body_found], bind: {dead: entity}}
    limit: {times: 1, per: [dead]}
    roles:
      dead: {dead: true, reserve: false}
    effects:
      - for foe in links(dead, "regard"):
          - for heir in family(dead):
              - if heir != foe and weight(dead, "regard", foe) < -2:
                  - weight(heir, "regard", foe) += weight(dead, "regard", foe)

  peacemaking:
    start: manual
    tags: [feud]
    when: 8 <= hour < 21
    every: 10m
    roles:
      one: {}
      other: {}
      priest: {tags: [priest]}
    phases:
      - name: summon
        play:
          "one, other": {do: go_to(priest)}
      - name: shake_hands
        play:
          priest: {do: 'say(one, "This has gone far enough. Give me your hands.")'}
    effects: ['weight(one, "regard", other) = 0', 'weight(other, "regard", one) = 0']

# The plot lets the insults do their work, and sends for a priest when it has come to hatred.
plots:
  feud:
    params: [one, other]
    runs:
      mill_race: {one: gil, other: osric}
      boundary: {one: ulf, other: jory}
    atoms:
      hatred: weight(one, "regard", other) + weight(other, "regard", one) < -12
      buried: one.dead or other.dead
      reconciled: {}
    rules:
      provoke:
        unless: hatred
        outcomes: [{gives: hatred}, {weight: 2}]
        effort: 1
        request: {situation: insult, pin: {doer: one, target: other}, after: 6h}
        within: 1d
      make_peace:
        needs: hatred
        gives: reconciled
        effort: 1
        request: {situation: peacemaking, pin: {one: one, other: other}, after: 12h}
        within: 1d
    endings:
      peace: {needs: reconciled, desire: 20}
      left_to_the_kin: {needs: buried, desire: 0}
