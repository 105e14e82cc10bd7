# Shows: a daily ticket for each gate. The four are cast together, so no gate takes the only guard that another can have.
link_types:
  barred_from: {}

links:
  - {from: mark, type: barred_from, to: north_gate}

actions:
  take_post: {params: [gate], duration: 10s}

situations:
  changing_of_the_guard:
    trigger:
      daily: ["06:00", "18:00"]
      for_each: gate
      within: 15m
    every: 1m
    priority: 60
    roles:
      gate: {kind: place, tags: [gate]}
      relief:
        tags: [guard]
        on_loss: recast
        where:
          - not has_tag(relief, "officer")
          - not linked(relief, "barred_from", gate)
          - relief.fatigue < 0.9
          - since(relief, "changing_of_the_guard") > 13h    # history: he did not stand the last shift
        score: 2 * has_tag(relief, "day_watch" if hour < 12 else "night_watch") + (relief.workplace == gate)
    phases:
      - name: relieve
        play:
          relief:
            - do: go_to(gate)
            - do: take_post(gate)
    effects:                      # his schedule keeps him there
      - relief.workplace = gate
      - tag(relief, "day_watch" if hour < 12 else "night_watch")
      - untag(relief, "night_watch" if hour < 12 else "day_watch")
    on_expiry: emit("gate_unmanned", gate=gate)
