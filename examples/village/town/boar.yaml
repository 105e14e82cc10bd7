# The Boar. Another pub is another file like this one, and a keeper: no tree needs to know of it.
entities:
  - {id: boar, kind: place, type: pub, tags: [pub], pos: [50, 0], radius: 12}
  - {id: boar_table_1, kind: object, tags: [table], pos: [46, 4]}
  - {id: boar_seat_1a, kind: object, type: seat, tags: [seat], pos: [45, 4]}
  - {id: boar_seat_1b, kind: object, type: seat, tags: [seat], pos: [47, 4]}
  - {id: boar_seat_1c, kind: object, type: seat, tags: [seat], pos: [46, 3]}
  - {id: boar_seat_1d, kind: object, type: seat, tags: [seat], pos: [46, 5]}
  - {id: boar_table_2, kind: object, tags: [table], pos: [54, 4]}
  - {id: boar_seat_2a, kind: object, type: seat, tags: [seat], pos: [53, 4]}
  - {id: boar_seat_2b, kind: object, type: seat, tags: [seat], pos: [55, 4]}
  - {id: boar_seat_2c, kind: object, type: seat, tags: [seat], pos: [54, 3]}
  - {id: boar_seat_2d, kind: object, type: seat, tags: [seat], pos: [54, 5]}
  - {id: boar_table_3, kind: object, tags: [table], pos: [50, -5]}
  - {id: boar_seat_3a, kind: object, type: seat, tags: [seat], pos: [49, -5]}
  - {id: boar_seat_3b, kind: object, type: seat, tags: [seat], pos: [51, -5]}
  - {id: boar_seat_3c, kind: object, type: seat, tags: [seat], pos: [50, -6]}
  - {id: boar_seat_3d, kind: object, type: seat, tags: [seat], pos: [50, -4]}

links:
  - {from: greta, type: keeps, to: boar}
  - {from: boar_table_1, type: seat, to: boar_seat_1a}
  - {from: boar_table_1, type: seat, to: boar_seat_1b}
  - {from: boar_table_1, type: seat, to: boar_seat_1c}
  - {from: boar_table_1, type: seat, to: boar_seat_1d}
  - {from: boar_table_2, type: seat, to: boar_seat_2a}
  - {from: boar_table_2, type: seat, to: boar_seat_2b}
  - {from: boar_table_2, type: seat, to: boar_seat_2c}
  - {from: boar_table_2, type: seat, to: boar_seat_2d}
  - {from: boar_table_3, type: seat, to: boar_seat_3a}
  - {from: boar_table_3, type: seat, to: boar_seat_3b}
  - {from: boar_table_3, type: seat, to: boar_seat_3c}
  - {from: boar_table_3, type: seat, to: boar_seat_3d}
