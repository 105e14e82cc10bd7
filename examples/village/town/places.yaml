# The buildings, the open places and the things in them.
entities:
  - {id: village, kind: place, type: village, tags: [district], pos: [0, 0], radius: 170, attrs: {coin: 2000}}
  - {id: market, kind: place, tags: [market, district], pos: [0, 0], radius: 20}
  - {id: church, kind: place, type: church, tags: [church], pos: [0, 60], radius: 10}
  - {id: graveyard, kind: place, tags: [graveyard], pos: [-20, 70], radius: 8}
  - {id: orchard, kind: place, tags: [secluded], pos: [110, -30], radius: 10}
  - {id: mill_pond, kind: place, tags: [secluded], pos: [-120, 70], radius: 8}

  # Gates and wells.
  - {id: north_gate, kind: place, tags: [gate], pos: [0, 110], radius: 5}
  - {id: east_gate, kind: place, tags: [gate], pos: [120, 0], radius: 5}
  - {id: south_gate, kind: place, tags: [gate], pos: [0, -110], radius: 5}
  - {id: west_gate, kind: place, tags: [gate], pos: [-120, 0], radius: 5}
  - {id: market_well, kind: object, type: well, tags: [well], pos: [5, 5]}
  - {id: farm_well, kind: object, type: well, tags: [well], pos: [-50, -80]}

  # Workplaces.
  - {id: mill, kind: place, tags: [workshop], pos: [-100, 60], radius: 6}
  - {id: forge, kind: place, tags: [workshop], pos: [30, -25], radius: 6}
  - {id: bakery, kind: place, tags: [workshop], pos: [-25, -25], radius: 6}
  - {id: north_field, kind: place, tags: [field], pos: [-80, 130], radius: 20}
  - {id: south_field, kind: place, tags: [field], pos: [-60, -130], radius: 20}
  - {id: loom_shed, kind: place, tags: [workshop], pos: [-60, -5], radius: 6}

  # Homes.
  - {id: mill_house, kind: place, type: house, tags: [home], pos: [-90, 40], radius: 6}
  - {id: forge_house, kind: place, type: house, tags: [home], pos: [40, -40], radius: 6}
  - {id: bakery_house, kind: place, type: house, tags: [home], pos: [-30, -40], radius: 6}
  - {id: rectory, kind: place, type: house, tags: [home], pos: [10, 80], radius: 6}
  - {id: manor, kind: place, type: house, tags: [home], pos: [80, 60], radius: 6}
  - {id: north_farm, kind: place, type: house, tags: [home], pos: [-60, 95], radius: 6}
  - {id: south_farm, kind: place, type: house, tags: [home], pos: [-40, -95], radius: 6}
  - {id: barracks, kind: place, type: house, tags: [home], pos: [70, -75], radius: 6}
  - {id: weavers_row, kind: place, type: house, tags: [home], pos: [-70, -20], radius: 6}
  - {id: traders_row, kind: place, type: house, tags: [home], pos: [30, 45], radius: 6}
  - {id: keepers_cottage, kind: place, type: house, tags: [home], pos: [65, 20], radius: 6}
  - {id: old_cottage, kind: place, type: house, tags: [home], pos: [-95, -60], radius: 6}
  - {id: manor_door, kind: object, type: door, tags: [door], pos: [72, 54], attrs: {home: manor}}

  # The market's stalls and their wares.
  - {id: cloth_stall, kind: place, tags: [stall], pos: [-8, 6], radius: 3}
  - {id: cloak, kind: object, tags: [item], pos: [-8, 6], attrs: {price: 8}}
  - {id: scarf, kind: object, tags: [item], pos: [-8, 6], attrs: {price: 3}}
  - {id: tool_stall, kind: place, tags: [stall], pos: [8, -6], radius: 3}
  - {id: knife, kind: object, tags: [item], pos: [8, -6], attrs: {price: 5}}
  - {id: lantern, kind: object, tags: [item], pos: [8, -6], attrs: {price: 9}}
  - {id: fruit_stall, kind: place, tags: [stall], pos: [-6, -8], radius: 3}
  - {id: apples, kind: object, tags: [item], pos: [-6, -8], attrs: {price: 1}}
  - {id: honey, kind: object, tags: [item], pos: [-6, -8], attrs: {price: 4}}

links:
  - {from: yara, type: keeps, to: cloth_stall}
  - {from: yara, type: stocks, to: cloak}
  - {from: yara, type: stocks, to: scarf}
  - {from: zed, type: keeps, to: tool_stall}
  - {from: zed, type: stocks, to: knife}
  - {from: zed, type: stocks, to: lantern}
  - {from: alys, type: keeps, to: fruit_stall}
  - {from: alys, type: stocks, to: apples}
  - {from: alys, type: stocks, to: honey}
