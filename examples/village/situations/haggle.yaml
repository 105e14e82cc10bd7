# Shows: effects that apply together or not at all, and a prop that may vanish.
situations:
  haggle:
    tags: [trade]
    every: 1m
    chance: 0.1
    cooldown: {for: 1d, each: [buyer]}
    roles:
      stall: {kind: place, tags: [stall]}
      seller:
        where: [linked(seller, "keeps", stall), inside(seller, stall)]
      item:                       # an object is reserved too: nobody else haggles for it, and its removal aborts the scene
        kind: object
        where: linked(seller, "stocks", item)
      buyer:
        tags: [adult]
        where: [buyer.coin >= item.price, dist(buyer, stall) < 15]
    keep: linked(seller, "stocks", item)
    variables:
      price: item.price
    phases:
      - name: bargain
        play:
          buyer:
            - do: go_to(seller)
            - turn: {do: say(seller, "That much? For this?")}
          seller:
            turn:
              - do: say(buyer, "For you, a little less.")
              - set: price = ceil(price * 0.8)
    effects:
      - unlink(seller, "stocks", item)
      - link(buyer, "owns", item)
      # Unlike `-=`, which would stop at 0, a transfer fails, and takes the two statements above with it.
      - transfer(buyer.coin, seller.coin, price)
