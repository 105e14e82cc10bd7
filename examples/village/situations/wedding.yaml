# Shows: three variants of one base, guests in a ring, a role that may stay empty, and lines that suit the speaker.
link_types:
  betrothed: {symmetric: true, exclusive: true}
  pines_for: {}

links:
  - {from: mina, type: betrothed, to: ivo}
  - {from: lotte, type: betrothed, to: karl}
  - {from: rosa, type: betrothed, to: lem}
  - {from: nora, type: pines_for, to: karl}
  - {from: alys, type: pines_for, to: ivo}
  - {from: kat, type: regard, to: mina, weight: 9}
  - {from: hana, type: regard, to: ivo, weight: 9}
  - {from: jory, type: regard, to: ivo, weight: -4}

actions:
  feast: {duration: 30m}

lines:
  vow:
    params: [other]
    say:
      take: I take you, {other}, for good and all.
      keep: "{other}, I will keep you in lean years and fat."
  wedding_speech:
    params: [other]
    say:
      health: Your health, {other}!
      barn: A full barn and a dry roof to you, {other}.
      years: Many years to you both.
      proud: {if: &fond 'weight(self, "regard", other) > 3', text: "I was never so proud, {other}."}
      best: {if: *fond, text: "There is no better soul than {other}."}
      luck: {if: &sour 'weight(self, "regard", other) < -3', text: "You have more luck than you deserve, {other}."}
      ale: {if: *sour, text: I came for the ale.}

situations:
  wedding:
    abstract: true
    tags: [wedding]
    priority: 15
    every: 15m
    cooldown: 7d
    roles:
      venue: {kind: place}
      one: {}
      other: {where: 'linked(one, "betrothed", other)'}
      celebrant: {}
      guests:
        count: [3, 10]
        tags: [villager]
        where: not has_tag(guests, "night_watch")
        score: 1 + 5 * sum(linked(guests, "kin", x) or linked(guests, "friend", x) for x in [one, other])
        order: -max(abs(weight(guests, "regard", x)) for x in [one, other])
        take: true
      jilted:
        optional: true
        where: linked(jilted, "pines_for", one) or linked(jilted, "pines_for", other)
        score: 20                 # rather this than one more guest
        take: true
    variables: {feasting: true}
    marks:
      celebrant: {at: venue}
      one: {facing: celebrant, face: other}
      other: {facing: celebrant, face: one}
      guests: {ring: venue, distance: 4}
      jilted: {facing: venue, distance: 6}
    phases:
      - name: gather
        play:
          celebrant:
            - barrier: all_here
            - do: say(one, "If anyone knows a reason against it, speak now.")
          "one, other, guests, jilted": {barrier: all_here}
        next:
          - {if: exists(jilted), weight: jilted.courage, to: objection}
          - {weight: 0.5, to: vows}
      - name: objection
        play:
          jilted: {do: 'say(celebrant, "Stop! It should have been me.")'}
        effects: 'for x in [one, other]: weight(x, "regard", jilted) -= 4'
        next:
          - {if: one.courage + other.courage < 0.6, to: called_off}
          - {to: vows}
      - name: vows
        play:
          one: {turn: {do: 'say(other, line("vow", other))'}}
          other: {turn: {do: 'say(one, line("vow", one))'}}
        effects: ['link(one, "spouse", other)', 'unlink(one, "betrothed", other)']
      - name: speeches
        play:
          guests:                 # the three who feel most speak, each to the one they feel it for
            - find: {each: toasted, in: '[one, other]', score: 'abs(weight(self, "regard", toasted))'}
            - if:
                condition: index(guests, self) < 3
                then: {turn: {do: 'say(toasted, line("wedding_speech", toasted))'}}
        next: [{if: feasting, to: feast}, {to: completed}]
      - name: feast
        play:
          "one, other, celebrant, guests":
            - do: feast()
            - set: self.hunger = 0
    outcomes:
      called_off:
        effects: unlink(one, "betrothed", other)

  church_wedding:
    extends: wedding
    when: day >= 1 and 17 <= hour < 19
    roles:
      venue: {tags: [church]}
      celebrant: {tags: [priest]}
      one: {tags: [miller]}

  barracks_wedding:
    extends: wedding
    when: day >= 2 and 18.5 <= hour < 20
    roles:
      venue: {tags: [market]}
      celebrant: {tags: [officer]}
      one: {tags: [guard]}

  elopement:
    extends: wedding
    when: day >= 2 and 20.5 <= hour < 21.5
    roles:
      venue: {tags: [secluded]}
      celebrant: {tags: [priest]}
      one: {tags: [farmer]}
      guests: {count: [1, 2], where: 'linked(guests, "friend", one) or linked(guests, "friend", other)'}
    variables: {feasting: false}
