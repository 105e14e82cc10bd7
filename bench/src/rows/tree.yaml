# The tree of the `trees` row. `peers/bonsai.rs` has the same one.
attributes:
  threatened: {type: bool}
  hunger: {type: number}
  fatigue: {type: number}
  coin: {type: number}
  goods: {type: number}

actions:
  flee: {duration: 14s}
  hide: {duration: 37s}
  buy_food: {duration: 17s}
  forage: {duration: 49s}
  eat: {duration: 32s}
  rest: {duration: 58s}
  haggle: {duration: 26s}
  fetch: {duration: 19s}
  craft: {duration: 43s}
  store: {duration: 23s}

schedules:
  always:
    entries:
      - {from: "00:00", to: "24:00", tasks: [live]}

tasks:
  live:
    run:
      repeat:
        reactive_fallback:
          - sequence:
              - check: self.threatened
              - do: flee()
              - do: hide()
              - set: self.threatened = false
          - fallback:
              - sequence:
                  - check: self.hunger >= 60
                  - fallback:
                      - sequence:
                          - check: self.coin >= 5
                          - do: buy_food()
                          - set: self.coin -= 5
                      - do: forage()
                  - do: eat()
                  - set: self.hunger -= 55
              - sequence:
                  - check: self.fatigue >= 70
                  - do: rest()
                  - set: self.fatigue -= 65
              - sequence:
                  - check: self.goods >= 4
                  - do: haggle()
                  - set: [self.goods -= 4, self.coin += 3]
              - sequence:
                  - do: fetch()
                  - do: craft()
                  - do: store()
                  - set: [self.goods += 1, self.hunger += 11, self.fatigue += 9]
