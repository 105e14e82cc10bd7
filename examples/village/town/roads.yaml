# Off screen, people walk along these roads, and `travel_time` measures them.
routes:
  village:
    waypoints:
      square: [0, 0]
      high_street: [50, 0]
      east: [120, 0]
      church_door: [0, 60]
      north: [0, 110]
      north_lane: [-70, 110]
      west_street: [-65, -10]
      west: [-120, 0]
      mill_lane: [-100, 55]
      south_street: [0, -40]
      south: [0, -110]
      south_lane: [-50, -100]
      barracks_yard: [70, -75]
      manor_step: [68, 51]
      manor_hall: [76, 57]
    edges:
      - [west, west_street, square, high_street, east]
      - [north, church_door, square, south_street, south]
      - [north, north_lane, mill_lane, west_street, south_lane, south]
      - [south_street, south_lane]
      - [south_street, barracks_yard, high_street, manor_step, church_door]
      - {from: manor_step, to: manor_hall, door: manor_door}
