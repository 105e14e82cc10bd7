# A situation says who can play it and what they then do. Callboard finds the cast.
situations:
  chat:
    cooldown: {for: 3h, per: [a, b]}
    roles:
      a: {}
      b:
        where:
          - linked(a, "friend", b)
          - dist(a, b) < 20
    phases:
      - name: greet
        play:
          a:
            do: say(b, "How goes it?")
      - name: answer
        play:
          b:
            do: say(a, "Well enough.")

  loan:
    priority: 1 # it may break up a chat
    cooldown: {for: 1d, per: [borrower]}
    roles:
      borrower:
        where: borrower.coin < 3
      lender:
        where:
          - linked(borrower, "friend", lender)
          - lender.coin >= 10
        score: lender.coin # the richest friend
    phases:
      - name: ask
        play:
          borrower:
            sequence:
              - do: go_to(lender)
              - do: say(lender, "Could you spare five?")
    effects:
      - lender.coin -= 5
      - borrower.coin += 5
