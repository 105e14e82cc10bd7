# Ways go round these, and nobody sees through them.
ground:
  village:
    walls:
      # The Boar, open to the high street at both ends.
      - line: [[41, 2], [41, 8], [59, 8], [59, 2]]
      - line: [[41, -2], [41, -8], [59, -8], [59, -2]]
      # The church, likewise.
      - line: [[-2, 53], [-6, 53], [-6, 67], [-2, 67]]
      - line: [[2, 53], [6, 53], [6, 67], [2, 67]]
      # The forge and the bakery.
      - line: [[25, -23], [25, -20], [35, -20], [35, -30], [25, -30], [25, -27]]
      - line: [[-20, -23], [-20, -20], [-30, -20], [-30, -30], [-20, -30], [-20, -27]]
      # The granary and the tithe barn, which are solid.
      - [[16, 16], [26, 16], [26, 24], [16, 24]]
      - [[-32, 14], [-20, 14], [-20, 26], [-32, 26]]
      # The market's north and south walls, each with a narrow gate.
      - [[-16, 28], [-1.5, 28]]
      - [[1.5, 28], [16, 28]]
      - [[-14, -22], [-1.5, -22]]
      - [[1.5, -22], [14, -22]]
