# A world in which everything that can be has a name that would run as markup.
attributes:
  motto: { type: text }
  coin: { type: number }
link_types:
  knows: {}
actions:
  say: { params: [to, line], duration: 20m }
entities:
  - id: &name "<img src=x onerror=alert(1)>"
    tags: [*name]
    pos: [0, 0]
    attrs: { motto: *name }
    schedules: [*name]
    beliefs: [{ about: &friend "</title><script>alert(2)</script>/?#%", source: *friend }]
  - { id: *friend, pos: [3, 1] }
  - { id: '"><img src=x onerror=alert(3)>', kind: place, pos: [0, 0], radius: 9 }
links:
  - { from: *name, type: knows, to: *friend }
tasks:
  "<img src=x onerror=alert(1)>": { run: { wait: 1h } }
schedules:
  "<img src=x onerror=alert(1)>":
    entries: [{ from: "00:00", to: "24:00", tasks: [*name] }]
situations:
  "<img src=x onerror=alert(1)>":
    cooldown: 0
    roles:
      speaker: { tags: [*name] }
      listener: {}
    phases:
      - name: *name
        play:
          speaker: { do: "say(listener, speaker.motto)" }
    effects: emit("said", who=speaker)
  never:
    roles:
      rich: { tags: [*name], where: rich.coin > 5 }
plots:
  "<img src=x onerror=alert(1)>":
    params: [hero]
    args: { hero: *name }
    atoms:
      rich: hero.coin > 5
    rules:
      earn: { unless: rich, gives: rich, effort: 1, request: { situation: never, pin: { rich: hero } }, within: 12h }
    endings:
      "<img src=x onerror=alert(1)>": { needs: rich, desire: 5 }
