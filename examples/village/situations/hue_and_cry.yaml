# Shows: senses, a search that goes by belief rather than by truth, and a state machine.
# The game emits `theft`, with the thief as `by` and the item as `what`. So does the last situation here.
actions:
  look_around: {duration: 4s}
  seize: {params: [who], duration: 2s}

senses:
  theft: {at: by, seen: [by], heard: [what], loudness: 15, noticed_by: [villager]}

situations:
  hue_and_cry:
    tags: [crime]
    trigger:
      - {event: theft_seen, bind: {witness: witness, goods: what, thief: by}, within: 0}
      - {event: theft_heard, bind: {witness: witness, goods: what}, within: 0}    # a noise names nobody
    priority: 20
    max_running: {times: 1, per: [goods]}
    roles:
      goods: {kind: object, reserve: false}
      witness: {}
      guard: {tags: [guard], score: '-dist(guard, witness)'}
    variables:
      thief: {type: entity}
    phases:
      - name: alarm
        play:
          witness:
            - do: call_out("Stop, thief!")
            - do: go_to(guard, within=2, speed=4)
            - do: {action: 'say(guard, "Thief! At the stalls!")', duration: 3s}
        effects:
          - if thief != nobody: tell(witness, guard, thief)
      - name: search
        play:
          guard:
            states:
              run_there:
                run: {do: 'go_to(last_seen(self, thief) if thief != nobody else goods.pos, speed=4)'}
                next: cast_about
                exits: &on_sight
                  - {if: 'sees(self, thief)', to: chase}
              cast_about:         # in ever wider circles
                run:
                  for_each:
                    each: reach
                    in: '[5, 10, 15, 20]'
                    run:
                      - do: look_around()
                      - do: go_to(choice(spots(self, reach)), speed=2)
                next: succeeded
                exits: *on_sight
              chase:
                run:
                  parallel:
                    - do: go_to(thief, within=1.5, speed=4)
                    - repeat: [{set: 'learn(self, thief)'}, {wait: 1s}]
                exits:
                  - {if: 'not sees(self, thief)', to: run_there}
        exits:
          - {if: 'sees(guard, thief) and dist(guard, thief) < 2', to: arrest}
          - {after: 5m, to: given_up}
        next: given_up
      - name: arrest
        play:
          guard: {do: seize(thief)}
        next: caught
    outcomes:
      caught:
        effects: transfer(thief.coin, entity("village").coin, min(thief.coin, goods.price))
      given_up: {}

  pilfering:
    tags: [crime]
    when: 9 <= hour < 17
    every: 10m
    chance: 0.2
    cooldown: 1d
    roles:
      goods: {kind: object, tags: [item]}
      thief:
        tags: [gambler]
        where:
          - thief.coin < 10
          - dist(thief, goods) < 120
    phases:
      - name: snatch
        play:
          thief:
            - do: go_to(goods, within=1)
            - do: take_thing(goods)
            - set: emit("theft", by=self, what=goods)
            - do: go_to(self.home, speed=3)
