# Shows: roles laid over what the two are doing, in a scene too small to be remembered.
actions:
  nod: {params: [to], duration: 3s}

situations:
  greeting:
    quiet: true                   # no events and no history
    cooldown: {for: 1d, per: [one, other]}    # a set, so it does not matter who is which
    roles:
      one: {overlay: true}
      other:
        overlay: true
        where:
          - linked(one, "knows", other)
          - dist(one, other) <= 5
    phases:
      - name: nod
        play:
          one: {do: nod(other)}
          other: {do: nod(one)}
