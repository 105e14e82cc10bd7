at: "12:00"
empty: true
only: [gossip]
given:
  entities:
    - {id: theft, kind: fact, tags: [rumour]}
    - {id: witness, pos: [0, 0], beliefs: [theft]}
    - {id: friend, pos: [1, 0]}
    - {id: neighbour, pos: [2, 0]}
  links:
    - {from: friend, type: trusts, to: witness}
    - {from: neighbour, type: trusts, to: friend}

scenarios:
  It passes when the line ends, with its source and less confidence:
    steps:
      - advance: 59s
      - expect: [{doing: {witness: talk}}, "not believes(friend, theft)"]
      - advance: 1s
      - expect: source(friend, theft) == witness and confidence(friend, theft) < confidence(witness, theft)
      - advance: 2m
      - expect: source(neighbour, theft) == friend and confidence(neighbour, theft) < confidence(friend, theft)

  Remove the only witness in mid-sentence, and it never spreads:
    steps:
      - advance: 2s
      - remove: witness
      - advance: 1d
      - expect: len(believers(theft)) == 0
