# Shows: a group whose size depends on other roles, members who know their place, and an ending that the game decides.
# The game emits `fire` and `fire_out`, each with the place as `at`. So do the last two situations here.
actions:
  take_place: {params: [well, fire, share], duration: 20s}    # stand that share of the way from the one to the other
  pass_bucket: {params: [to], duration: 10s}

situations:
  bucket_chain:
    trigger: {event: fire, bind: {fire: at}, within: 30m}
    priority: 60                  # sleep gives way at 50
    timeout: 2h
    roles:
      fire: {kind: place, reserve: true}    # one chain to a fire
      well:
        kind: object
        tags: [well]
        reserve: false            # two chains may draw from one well
        where: dist(well, fire) == min(dist(w, fire) for w in tagged("well"))
      line:
        count: [4, 12]
        tags: [adult]
        where: dist(line, fire) < 100
        score: -dist(line, fire)
        order: dist(line, well)
        join: true
    # Each can span 8 metres. Two fires at once both get that many before either gets more.
    where: len(line) * 8 >= dist(well, fire)
    keep:
      - {if: 'len(line) * 8 >= dist(well, fire)', grace: 2m}    # time for a newcomer to fill a gap
    variables:
      formed: line
    exits:
      - {event: fire_out, bind: {fire: at}, to: completed}
    phases:
      - name: form
        play:
          line: {do: "take_place(well, fire, index(line, self) / (len(line) - 1))"}
        exits: &close_gaps
          - {if: line != formed, effects: formed = line, to: form}
      - name: pass
        play:
          line:
            repeat: {do: "pass_bucket((line + [fire])[index(line, self) + 1])"}
        exits: *close_gaps
    effects:
      - for helper in line: helper.fatigue += 0.2

  stray_spark:
    when: 13 <= hour < 16
    every: 5m
    chance: 0.25
    cooldown: 2d
    roles:
      worker:
        where:
          - worker.job in ["smith", "baker"]
          - inside(worker, shop)
      shop: {kind: place, where: worker.workplace == shop}
    phases:
      - name: alarm
        play:
          worker:
            do: {action: call_out("Fire!"), duration: 45s}
    effects: emit("fire", at=shop)
    then: {situation: fire_dies_down, pin: {fire: shop}, after: 15m}

  fire_dies_down:
    start: manual
    roles:
      fire: {kind: place}
    effects: emit("fire_out", at=fire)
