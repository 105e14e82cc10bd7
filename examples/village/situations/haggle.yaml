# Shows: effects that apply together or not at all, and a prop that may vanish.
actions:
  set_out: {params: [item], duration: 2m}

situations:
  haggle:
    tags: [trade]
    when: 8 <= hour < 17
    every: 1m
    cooldown:
      - {for: 1d, each: [buyer]}
      - {for: 90m, each: [seller]}
    roles:
      stall: {kind: place, tags: [stall]}
      seller:
        where:
          - linked(seller, "keeps", stall)
          - inside(seller, stall)
      item:                       # an object is reserved too: nobody else haggles for it, and its removal aborts the scene
        kind: object
        where: linked(seller, "stocks", item)
      buyer:
        tags: [adult]
        where:
          - buyer.coin >= item.price
          - dist(buyer, stall) < 15
          - not has_tag(buyer, "trader")
    keep: linked(seller, "stocks", item)
    variables:
      price: item.price
    phases:
      - name: bargain
        play:
          buyer:
            - do: go_to(seller)
            - turn: {do: 'say(seller, "That much? For this?")'}
            - turn: {do: 'say(seller, "Done.")'}
          seller:
            - turn:
                - do: say(buyer, "For you, a little less.")
                - set: price = ceil(price * 0.8)
            - turn: {do: 'say(buyer, "Use it in good health.")'}
    effects:
      - unlink(seller, "stocks", item)
      - link(buyer, "owns", item)
      # Unlike `-=`, which would stop at 0, a transfer fails, and takes the two statements above with it.
      - transfer(buyer.coin, seller.coin, price)

  # What was sold yesterday is on sale again today.
  restock:
    when: 7.5 <= hour < 9
    every: 5m
    cooldown: 0
    roles:
      stall: {kind: place, tags: [stall]}
      seller:
        where:
          - linked(seller, "keeps", stall)
          - inside(seller, stall)
      item:
        kind: object
        tags: [item]
        where:
          - inside(item, stall)
          - not linked(seller, "stocks", item)
          - since(item, "haggle") > 12h
    phases:
      - name: unpack
        play:
          seller: {do: set_out(item)}
    effects:
      - for owner in backlinks(item, "owns"): unlink(owner, "owns", item)
      - link(seller, "stocks", item)
