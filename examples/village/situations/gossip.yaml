# Shows: a fact as a role. It passes on only when the line has been said, and only from someone who believes it.
entities:
  - {id: watered_ale, kind: fact, tags: [rumour]}
  - {id: stranger_at_the_ford, kind: fact, tags: [rumour]}

situations:
  gossip:
    every: 1m
    weight: 2                     # news comes before small talk
    cooldown: {for: 20m, each: [teller]}
    roles:
      news: {kind: fact, tags: [rumour]}
      teller:
        where: confidence(teller, news) > 0.3
      listener:
        where:
          - linked(listener, "trusts", teller)
          - dist(teller, listener) < 8
          - not believes(listener, news)
    phases:
      - name: whisper
        play:
          teller:
            do: talk(listener, news.id)
    # The listener's source is the teller, and his confidence is 0.8 of the teller's.
    effects: tell(teller, listener, news, 0.8)

  # Somebody has to see it first.
  notice_the_ale:
    every: 10m
    limit: 1
    roles:
      news: {kind: fact, where: news.id == "watered_ale"}
      witness:
        where:
          - any(has_tag(x, "pub") for x in near(witness, 10))
          - len(backlinks(witness, "trusts")) > 2
    effects: learn(witness, news)
