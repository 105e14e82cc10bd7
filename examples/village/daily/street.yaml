# Small scenes that fill the day. A cooldown without `per` or `each` spaces a situation's scenes out, so that they do not
# all come at once and then leave the street empty.
actions:
  pick_up:   {params: [goods], duration: 20s}
  hand_over: {params: [goods, to], duration: 20s}
  dodge:     {duration: 20s}
  cry_news:  {duration: 3m}
  listen:    {params: [to], duration: 3m}
  sing:      {duration: 4m}
  look_over: {params: [what], duration: 10m}

conditions:
  awake: 6 <= hour < 22.5
  in_a_pub:
    params: [who]
    where: any(inside(who, pub) for pub in tagged("pub"))

situations:
  chat:
    tags: [calm]
    when: awake
    cooldown:
      - {for: 3m}
      - {for: 45m, each: [one, other]}
    roles:
      one:
        where: not in_a_pub(one)
      other:
        where:
          - dist(one, other) < 20
          - any([linked(one, "friend", other), linked(one, "knows", other), linked(one, "kin", other), linked(one, "spouse", other)])
    phases:
      - name: meet
        play:
          one: {do: go_to(other)}
      - name: talk
        play:
          one:
            - turn: {do: 'talk(other, "the weather")'}
            - turn: {do: 'talk(other, "the neighbours")'}
          other:
            - turn: {do: 'talk(one, "the harvest")'}
            - turn: {do: 'talk(one, "the price of flour")'}

  delivery:
    tags: [trade]
    when: 8 <= hour < 18
    cooldown:
      - {for: 4m}
      - {for: 1h, each: [carrier]}
    roles:
      carrier:
        where: carrier.job in ["miller", "baker", "smith", "weaver", "farmer"]
      trader: {tags: [trader], reserve: false, where: '20 < dist(carrier, trader) < 150'}
    variables:
      goods: carrier.job + "'s goods"
    phases:
      - name: carry
        play:
          carrier:
            - do: pick_up(goods)
            - do: go_to(trader)
            - do: hand_over(goods, trader)

  game_of_tag:
    tags: [calm]
    when: 7.5 <= hour < 8.8 or 12 <= hour < 20
    every: 1m
    cooldown: 40m
    roles:
      green: {kind: place, tags: [market]}
      children:
        count: [2, 4]
        tags: [child]
        where: dist(children, green) < 60
        join: true
    phases:
      - name: chase
        play:
          children:
            repeat:
              times: 2
              run:
                for_each:
                  each: base
                  in: tagged("stall")
                  run:
                    - do: go_to(base)
                    - wait: [5s, 30s]
                    - do: dodge()

  town_crier:
    trigger: {daily: ["08:05", "10:00", "12:00", "14:00", "16:00"], within: 30m}
    roles:
      square: {kind: place, tags: [market]}
      crier:
        tags: [adult]
        where:
          - crier.courage > 0.5
          - dist(crier, square) < 60
      crowd:
        count: [0, 6]
        where: inside(crowd, square)
    phases:
      - name: ring_the_bell
        play:
          crier:
            - do: go_to(square)
            - do: call_out("Hear ye!")
      - name: news
        play:
          crier: {do: cry_news()}
          crowd: {do: listen(crier)}

  # It takes the captain out of the market, which is when shakedowns happen.
  inspection:
    when: 8 <= hour < 17
    every: 1m
    priority: 10
    cooldown:
      - {for: 1h}
      - {for: 4h, per: [gate]}
    roles:
      captain: {tags: [officer]}
      gate: {kind: place, tags: [gate]}
    phases:
      - name: inspect
        play:
          captain:
            - do: go_to(gate)
            - do: look_over(gate)

  home_visit:
    tags: [calm]
    when: 8 <= hour < 19
    every: 1m
    cooldown:
      - {for: 2h}
      - {for: 1d, each: [host]}
    roles:
      priest: {tags: [priest]}
      host: {where: host.age >= 50}
    phases:
      - name: call
        play:
          priest: {do: go_to(host)}
      - name: comfort
        play:
          host:
            repeat: {times: 3, run: {turn: {do: 'talk(priest, "aches and pains")'}}}
          priest:
            repeat: {times: 3, run: {turn: {do: 'talk(host, "patience")'}}}

  quarrel:
    tags: [tense]
    when: awake
    every: 1m
    cooldown:
      - {for: 30m}
      - {for: 1d, per: [one, other]}
    roles:
      one:
        where: not in_a_pub(one)
      other:
        where:
          - linked(one, "dislikes", other)
          - dist(one, other) < 25
    phases:
      - name: words
        play:
          one:
            - do: go_to(other)
            - turn: {do: 'say(other, "You have a nerve, showing your face here.")'}
            - turn: {do: 'say(other, "This is not the end of it.")'}
          other:
            - turn: {do: 'say(one, "It is a free village.")'}
            - turn: {do: 'say(one, "I should hope not.")'}

  # Laid over their drinking, so that nobody has to put down his mug.
  drinking_song:
    tags: [calm]
    when: 17 <= hour < 22.5
    every: 1m
    cooldown: 8m
    roles:
      pub: {kind: place, tags: [pub]}
      singers:
        count: [2, 6]
        overlay: true
        where:
          - inside(singers, pub)
          - singers.drunk > 0.1
    phases:
      - name: sing
        play:
          singers: {do: sing()}

  night_round:
    when: not awake
    every: 1m
    priority: 10
    cooldown:
      - {for: 10m}
      - {for: 2h, per: [house]}
    roles:
      watchman: {tags: [night_watch]}
      house: {kind: place, tags: [home], where: 'travel_time(watchman, house) < 2m'}
    phases:
      - name: round
        play:
          watchman:
            - do: go_to(house)
            - do: look_over(house)
            - do: call_out("All's well!")
