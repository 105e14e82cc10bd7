# A goal: get past any door, by walking in, by fetching a key, or by a window. A tree asks for it with
# `goal: get_in(door)`.
link_types:
  # From a key to its door.
  unlocks: {}
  # From a window to the door of the same room.
  beside: {}

actions:
  take_thing: {params: [thing], duration: 2s}
  turn_key: {params: [door, key], duration: 3s}
  step_through: {params: [door], duration: 2s}
  climb_through: {params: [window], duration: 20s}

goals:
  get_in:
    params: [door]
    atoms:
      locked: has_tag(door, "locked")
      holding: {params: [key], follows: 'linked(self, "owns", key)'}
      lying: {params: [key], follows: 'len(backlinks(key, "owns")) == 0'}
      indoors: {}
    rules:
      walk_in:
        unless: locked
        gives: indoors
        effort: 1
        run:
          - do: go_to(door)
          - check: not has_tag(door, "locked")
          - do: step_through(door)
      fetch:
        for: {key: 'backlinks(door, "unlocks")'}
        takes: lying(key)
        gives: holding(key)
        effort: 1 + dist(key, door) / 20
        run:
          - do: go_to(key)
          - do: take_thing(key)
          - set:
              - require(len(backlinks(key, "owns")) == 0)
              - link(self, "owns", key)
      unlock:
        for: {key: 'backlinks(door, "unlocks")'}
        needs: holding(key)
        takes: locked
        effort: 1
        run:
          - do: go_to(door)
          - do: turn_key(door, key)
          - set: untag(door, "locked")
      climb:
        for: {window: 'backlinks(door, "beside")'}
        gives: indoors
        effort: 12 - 8 * self.strength
        learn: true               # each time that it fails, it seems dearer to him
        run:
          - do: go_to(window)
          - if:
              condition: any(has_tag(x, "dog") for x in near(window, 5))
              then: {force_failure: {set: 'emit("dog_barks", at=self)'}}
          - do: climb_through(window)
    endings:
      inside: {needs: indoors, desire: 20}
