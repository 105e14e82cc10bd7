# Given this world and these steps, expect that. Run them with `callboard test`.
at: "12:00"
only: [loan]

scenarios:
  The richest friend lends:
    steps:
      - advance: 0
      - expect:
          scene: {situation: loan, roles: {borrower: bo, lender: ada}}
      - advance: 1m
      - expect:
          - bo.coin == 6
          - ada.coin == 35

  Nothing is lent if the game takes the lender away:
    steps:
      - advance: 0
      - update: {id: ada, held: true}
      - expect:
          - event: {kind: scene_ended, situation: loan, outcome: aborted}
          - bo.coin == 1
