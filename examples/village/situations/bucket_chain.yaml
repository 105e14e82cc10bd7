# Shows: a group whose size depends on other roles, members who know their place, and an ending that the game decides.
# The game emits `fire` and `fire_out`, each with the place as `at`.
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
      - {if: len(line) * 8 >= dist(well, fire), grace: 2m}    # time for a newcomer to fill a gap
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
