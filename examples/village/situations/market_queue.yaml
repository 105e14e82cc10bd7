# Shows: a `line` mark. Newcomers go to the back, and everyone moves up when the first has been served.
actions:
  buy: {params: [from], duration: 40s}

situations:
  market_queue:
    tags: [trade]
    when: 11 <= hour < 14
    every: 20s
    cooldown:
      - {for: 1d}
      - {for: 12h, each: [buyers]}
    roles:
      stall: {kind: place, tags: [stall]}
      seller:
        where:
          - linked(seller, "keeps", stall)
          - inside(seller, stall)
      buyers:
        count: [0, 8]
        where:
          - buyers.coin >= 1
          - dist(buyers, stall) < 45
        join: true
        leave: has_tag(buyers, "served")
    where: len(buyers) >= 3
    phases:
      - name: serve
        marks:
          seller: {at: stall}
          buyers: {line: stall}
        play:
          buyers:
            - wait_until: index(buyers, self) == 0
            - do: buy(seller)
            - set:
                - transfer(self.coin, seller.coin, 1)
                - tag(self, "served", 1h)
