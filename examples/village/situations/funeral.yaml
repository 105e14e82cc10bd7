# Shows: an event that books a scene for later. Until then nobody is reserved, so whoever can come on the day is cast.
# The game reports a death with `dead: true` in an update.
actions:
  carry_coffin: {params: [of, to], duration: 2m}
  mourn: {duration: 5m}

situations:
  funeral:
    trigger:
      event: [died, body_found]
      bind: {dead: entity}
      at: "10:00"
      days_later: 1
      within: 2h
    every: 5m
    limit: {times: 1, per: [dead]}    # however often the death is reported
    priority: 20
    roles:
      dead: {dead: true, reserve: false}
      grave: {kind: place, tags: [graveyard]}
      priest: {tags: [priest], on_loss: recast}
      bearers: {count: 4, tags: [adult], where: [bearers.strength >= 0.7, 'not has_tag(bearers, "guard")'], on_loss: recast}
      mourners:
        count: [0, 12]
        where: reachable(dead, "kin", mourners, 2)
    phases:
      - name: gather
        play:
          priest: {do: go_to(grave)}
          mourners: {do: go_to(grave)}
          bearers:
            - do: go_to(dead)
            - barrier: lift           # all four lift together
            - do: carry_coffin(dead, grave)
        exits:
          - {after: 20m, to: service} # it does not wait for ever for a straggler
      - name: service
        play:
          priest:
            do: say(dead, "Rest now.")
          mourners: {do: mourn()}
    effects:
      - move(dead, grave)
      - tag(dead, "buried")
    on_expiry:
      - if not has_tag(dead, "buried"): emit("unburied", who=dead)

  # The village has one death of its own.
  body_found:
    when: 11 <= hour < 17
    every: 5m
    limit: 1
    roles:
      body: {dead: true, reserve: false, tags: [missing]}
      finder: {tags: [adult], where: 'dist(finder, body) < 60', score: '-dist(finder, body)', on_loss: recast}
    phases:
      - name: find
        play:
          finder:
            - do: go_to(body)
            - do: {action: call_out("Help! There is a man in the pond!"), duration: 1m}
    effects:
      - untag(body, "missing")
      - emit("body_found", entity=body)
