# Shows: three scenes over three days with one cast. Between them the cast is only a ticket, and its members live normally.
# `learn_of_the_murder` starts it, as a director could. He can change the pins of the ticket that waits.
attributes:
  culprit: {type: entity}
  slain: {type: entity}

entities:
  - {id: wil, dead: true, tags: [missing], pos: [-120, 72]}
  - {id: wils_death, kind: fact, tags: [murder], attrs: {culprit: bram, slain: wil}}

links:
  - {from: jory, type: kin, to: wil}

actions:
  watch: {params: [whom], duration: 10m}
  ambush: {params: [whom], duration: 30s}

situations:
  # Jory hears of it on his first evening.
  learn_of_the_murder:
    when: hour >= 19
    every: 1h
    limit: 1
    roles:
      murder: {kind: fact, where: murder.id == "wils_death"}
      kinsman: {where: 'linked(kinsman, "kin", murder.slain)'}
    effects: learn(kinsman, murder)
    then: {situation: revenge_recruit, pin: {murder: murder, victim: murder.culprit}, after: 30m, within: 2h}

  revenge_recruit:
    start: manual
    tags: [revenge]
    priority: 20
    roles:
      murder: {kind: fact, tags: [murder]}
      victim: {reserve: false, where: murder.culprit == victim}
      ringleader:
        where:
          - believes(ringleader, murder)
          - linked(ringleader, "kin", murder.slain)
      plotters: &plotters
        count: [2, 4]
        where:
          - linked(ringleader, "trusts", plotters)
          - linked(plotters, "trusts", ringleader)
    where: &all_trust all(linked(a, "trusts", b) for a in plotters for b in plotters if a != b)
    phases:
      - name: oath
        play:
          ringleader:
            - barrier: gathered
            - do: say(plotters[0], "He will pay for it.")
          plotters:
            - do: go_to(ringleader)
            - barrier: gathered
    then:
      situation: revenge_scout
      pin: &same_cast {victim: victim, ringleader: ringleader, plotters: plotters}
      at: "19:00"
      days_later: 1
      within: 2h

  revenge_scout:
    start: manual
    tags: [revenge]
    priority: 20
    every: 5m
    roles: &roles
      victim: {reserve: false}
      ringleader: {}              # the plot dies with him, since his `on_loss` is `abort`
      plotters: *plotters         # but a lost plotter is dropped, and another may be cast
    where: *all_trust
    phases:
      - name: watch
        play:
          plotters: {do: watch(victim)}
    then: {situation: revenge_strike, pin: *same_cast, at: "20:00", days_later: 1, within: 2h}

  revenge_strike:
    start: manual
    tags: [revenge, violent, lethal]
    priority: 20
    every: 5m
    roles:
      <<: *roles
      victim: {}
    where: *all_trust
    phases:
      - name: ambush
        play:
          ringleader: &close_in
            - do: go_to(victim)
            - barrier: ready
            - do: ambush(victim)
          plotters: *close_in
    effects: emit("revenge_taken", by=ringleader, victim=victim)
