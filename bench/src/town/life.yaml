# What every town shares, whatever its size. People, places, links and situations are drawn from the seed.
attributes:
  coin: {type: number, min: 0, max: 100}
  strength: {type: number}
  age: {type: number}
  courage: {type: number, min: 0, max: 100}
  piety: {type: number, min: 0, max: 100}
  hunger: {type: number, min: 0, max: 100, per_hour: 8}
  fatigue: {type: number, min: 0, max: 100, per_hour: 4}
  boredom: {type: number, min: 0, max: 100, per_hour: 10}
  home: {type: entity}
  workplace: {type: entity}
  haunt: {type: entity}

link_types:
  kin: {symmetric: true}
  friend: {symmetric: true}
  rival: {symmetric: true}
  knows: {}
  owes: {}
  admires: {}

actions:
  sleep: {duration: 8h}
  nap: {duration: 25m}
  eat: {duration: 12m}
  work: {duration: 9m}
  carry: {duration: 2m}
  tidy: {duration: 7m}
  drink: {duration: 6m}
  play: {duration: 11m}
  say: {params: [to], duration: 8s}
  gesture: {duration: 20s}
  watch: {duration: 45s}
  settle: {duration: 3s}

tasks:
  sleep:
    run:
      sequence:
        - do: go_to(self.home)
        - set: self.fatigue = 0
        - do: sleep()
  nap:
    when: self.fatigue > 70
    weight: self.fatigue / 50
    run:
      sequence:
        - do: nap()
        - set: self.fatigue -= 30
  eat:
    when: self.hunger > 50
    rank: 1 if self.hunger > 85 else 0
    weight: self.hunger / 50
    run:
      sequence:
        - do: go_to(self.home)
        - do: eat()
        - set: self.hunger -= 50
  work:
    weight: 4
    run:
      sequence:
        - do: go_to(self.workplace)
        - do: work()
        - wait: [10s, 3m]
        - do: carry()
        - set: self.coin += 1
  chores:
    run:
      sequence:
        - do: go_to(self.home)
        - do: tidy()
        - wait: [10s, 3m]
  go_out:
    weight: self.boredom / 25
    run:
      sequence:
        - do: go_to(self.haunt)
        - fallback:
            - sequence:
                - check: self.coin >= 20
                - do: drink()
                - set: self.coin -= 4
            - do: play()
        - wait: [10s, 3m]
        - set: self.boredom -= 15

schedules:
  # Nearly everyone keeps these hours, so the whole town sets off at 08:00.
  by_day:
    entries:
      - {from: "22:00", to: "06:00", tasks: [sleep], interruptible: 50}
      - {from: "06:00", to: "08:00", tasks: [chores, eat, go_out]}
      - {from: "08:00", to: "17:00", tasks: [work, eat, nap]}
      - {from: "17:00", to: "22:00", tasks: [go_out, chores, eat, nap]}
  by_night:
    entries:
      - {from: "08:00", to: "16:00", tasks: [sleep], interruptible: 50}
      - {from: "16:00", to: "22:00", tasks: [go_out, chores, eat]}
      - {from: "22:00", to: "08:00", tasks: [work, go_out, eat, nap]}
  asleep:
    entries:
      - {from: "00:00", to: "24:00", tasks: [sleep], interruptible: false}
