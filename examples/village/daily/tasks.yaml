# What people do between scenes. Coin only ever changes hands, so the village's total stays the same.
actions:
  sleep:       {duration: 30m}
  eat:         {duration: 15m}
  work:        {params: [job], duration: 20m}
  pray:        {duration: 15m}
  read:        {duration: 40m}
  play:        {duration: 30m}
  stroll:      {duration: 15m}
  stand_guard: {duration: 1h}
  draw_water:  {duration: 2m}

trees:
  draw_wage:
    params: {amount: number}
    run:
      force_success: {set: 'transfer(entity("village").coin, self.coin, amount)'}

tasks:
  sleep:
    run: {use: bed}

  eat:
    when: self.hunger > 0.3
    considerations:
      appetite: {value: self.hunger, curve: {power: 2}, gives: [0, 12]}
      # A need that is urgent outranks everything, however light its weight.
      starving: {value: self.hunger, affects: rank, curve: {piecewise: [[0.6, 0], [0.61, 1]]}}
    run:
      - do: eat()
      - set: self.hunger = 0
      - force_success: {set: 'transfer(self.coin, entity("village").coin, 1 + self.coin // 20)'}

  work:
    resume: true        # back from a scene, he does only the hours that are left
    run:
      - repeat: {times: 6, run: {do: work(self.job)}}
      - subtree: draw_wage(15 if self.job == "squire" else 2)

  mend_tools:
    resume: true
    run:
      - repeat: {times: 3, run: {do: work("mending")}}
      - subtree: draw_wage(1)

  stand_guard:
    weight: 3
    run:
      - do: stand_guard()
      - subtree: draw_wage(1)

  patrol:
    run:
      - do: go_to(entity("market"))
      - do: stroll()

  # A crooked guard likes the market best when the captain is elsewhere.
  loiter:
    when: has_tag(self, "corrupt")
    weight: 3
    run:
      - do: go_to(entity("market"))
      - repeat: {times: 3, run: {do: stroll()}}

  rest:
    weight: 0.3 + self.fatigue
    run:
      - do: go_to(self.home)
      - wait: [15m, 45m]

  read:
    when: self.age > 12
    weight: 3 if has_tag(self, "bookworm") else 0.3
    inertia: 2
    run:
      - do: go_to(self.home)
      - do: read()

  pray:
    weight: 0.1 + self.age / 150
    run: {use: {offer: worship, at: entity("church")}}

  attend_mass:
    run: {use: worship}

  stroll:
    when: weather != "rain"
    each: spot
    in: tagged("market") + tagged("stall") + tagged("secluded")
    weight: 0.25
    run:
      - do: go_to(spot)
      - do: stroll()

  fetch_water:
    when: hour < 20
    weight: 0.3
    run:
      - use: {offer: water, within: 150, patience: 10m}
      - do: go_to(self.home)

  play:
    weight: 3 if has_tag(self, "child") else 0.2
    run:
      - do: go_to(entity("market"))
      - do: play()

  # One option for each friend who has time, and the nearer the likelier.
  visit_friend:
    each: friend
    in: links(self, "friend")
    when:
      - not busy(friend)
      - free_for(friend, 1h)
    considerations:
      nearness: {value: 'travel_time(self, friend)', range: [5m, 0], gives: [0.1, 0.6]}
    run:
      - do: go_to(friend)
      - do: say(friend, "How goes it?")
      - wait: [10m, 20m]
