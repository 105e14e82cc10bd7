# What the world is made of. Everything is declared, so that a typo is caught by `callboard check`.
format: 1

settings:
  start_time: "09:00"

attributes:
  coin: {type: number, default: 5, min: 0}
  job: {type: text}

link_types:
  friend: {symmetric: true}

# Orders to the game. With no game attached, each succeeds after its duration.
actions:
  say: {params: [to, line], duration: 20s}
  work: {duration: 20m}
  stroll: {duration: 10m}
  sleep: {duration: 1h}

# The people are in people.csv, and their friendships in friends.csv.
entities:
  - {id: square, kind: place, tags: [square], pos: [0, 0], radius: 15}
  - {id: houses, kind: place, pos: [60, 20], radius: 10}

tasks:
  sleep:
    run:
      sequence:
        - do: go_to(entity("houses"))
        - do: sleep()
  work:
    weight: 2
    run:
      sequence:
        - do: go_to(entity("square"))
        - do: work()
        - set: self.coin += 0.25
  stroll:
    run:
      do: stroll()

schedules:
  townsfolk:
    entries:
      - {from: "07:00", to: "22:00", tasks: [work, stroll]}
      - {from: "22:00", to: "07:00", tasks: [sleep], interruptible: false}
