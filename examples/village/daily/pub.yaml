# The pub knows how to behave in a pub. A guest asks it for `a_drink`; it asks a seat for `a_sitting`; the seat asks for
# `service`, which it cannot give, so the request goes out to the pub again. Guest and keeper talk through messages.
actions:
  drink: {params: [drink], duration: 20m}
  pour:  {params: [drink], duration: 20s}
  serve: {params: [guest, drink], duration: 5s}
  call_out: {params: [line], duration: 2s}

messages:
  order:  {fields: {drink: text, at_table: bool}, capacity: 16, when_full: refuse, expires: 20m}
  served: {capacity: 1, expires: 1m}

trees:
  order_and_drink:
    params: {pub: entity, drink: text, price: number, at_table: bool}
    run:
      - find: {each: keeper, in: 'backlinks(pub, "keeps")', where: 'inside(keeper, pub)'}
      - send: {message: order, to: keeper, with: {drink: drink, at_table: at_table}}
      - receive: {message: served, timeout: 20m}
      - set: transfer(self.coin, pub.coin, price)
      - with_cleanup:
          run:
            - do: drink(drink)
            - set: self.drunk += 0.3
          cleanup: {do: put_down_mug()}

  fill_order:
    params: {guest: entity, drink: text, at_table: bool}
    run:
      - do: pour(drink)
      - if:
          condition: at_table and inside(guest, self.workplace)
          then:
            - do: go_to(guest)
            - do: serve(guest, drink)
            - send: {message: served, to: guest}
            - do: go_to(self.workplace)
          else:
            - do: call_out("Ale's up!")
            - send: {message: served, to: guest}

types:
  pub:
    on_enter: {set: object.guests += 1}
    on_leave: {set: object.guests -= 1}
    offers:
      a_drink:
        capacity: 20
        run:
          do_any:
            - use: a_sitting
            - use: service        # every seat is taken, so he drinks standing
      service:
        - when: self.coin >= 30
          run: {subtree: 'order_and_drink(object, "wine", 3, true)'}
        - when: self.coin >= 1
          run: {subtree: 'order_and_drink(object, "ale", 1, false)'}
    # Once the last guest has gone, the keeper is paid and the rest of the takings go to the village.
    brain:
      - wait_until: {condition: [self.guests == 0, self.coin > 10], timeout: 1d}
      - set:
          - for keeper in backlinks(self, "keeps"): transfer(self.coin, keeper.coin, min(4, self.coin))
          - transfer(self.coin, entity("village").coin, max(0, self.coin - 10))
      - wait: 1h

  seat:
    capacity: 1
    offers:
      a_sitting:
        run:
          with_cleanup:
            run:
              - do: sit_down(object)
              - use: service
            cleanup: {do: stand_up()}

tasks:
  # One option for each pub that is open.
  visit_pub:
    each: pub
    in: tagged("pub")
    when:
      - 15.5 <= hour < 22
      - has_tag(self, "adult") and self.coin >= 1
      - any(inside(keeper, pub) and not keeper.held for keeper in backlinks(pub, "keeps"))
    weight: 8 if has_tag(self, "drinker") or has_tag(self, "gambler") else 0.5
    inertia: 2
    considerations:
      nearness: {value: 'travel_time(self, pub)', range: [4m, 0], gives: [0.2, 1]}
      sobriety: {value: self.drunk, curve: {logistic: {midpoint: 0.85, steepness: 15}}, gives: [1, 0]}
    run: {use: {offer: a_drink, at: pub}}

  # The rich are served first, and at their table. The poor are shouted for.
  keep_pub:
    run:
      fallback:
        - - receive: {message: order, where: at_table, timeout: 0}
          - subtree: fill_order(sender, drink, at_table)
        - - receive: {message: order, timeout: 30m}
          - subtree: fill_order(sender, drink, at_table)
        - subtree: draw_wage(1)
