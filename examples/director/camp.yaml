# A mining camp for pace.py to direct. It tells situations apart by their tags alone.
format: 1

attributes:
  temper: {type: number, default: 0.3, min: 0, max: 1, per_hour: -0.02}

actions:
  say: {params: [to, line], duration: 4m}
  draw_on: {params: [target], duration: 10m}

entities:
  - {id: abe, attrs: {temper: 0.6}}
  - {id: belle}
  - {id: cole}
  - {id: dot}
  - {id: eli}
  - {id: kid}

situations:
  chat:
    tags: [calm]
    every: 10m
    cooldown: 20m
    roles:
      a: {}
      b: {}
    phases:
      - name: talk
        play:
          a: {do: 'say(b, "Any colour in your pan?")'}

  quarrel:
    tags: [tense]
    every: 5m
    cooldown: 15m
    roles:
      a: {}
      b: {}
    phases:
      - name: shout
        play:
          a: {do: 'say(b, "That is my claim!")'}
    effects:
      - a.temper += 0.1
      - b.temper += 0.2

  showdown:
    tags: [climax, lethal]
    start: manual
    roles:
      hothead: {}
      rival: {score: rival.temper}
    phases:
      - name: draw
        play:
          hothead: {do: draw_on(rival)}
          rival: {do: draw_on(hothead)}
    effects:
      - hothead.temper = 0
      - rival.temper = 0
