# The villagers, by household. Tags grant their schedules; see daily/schedules.yaml.
entities:
  - id: ada
    tags: [villager, adult, smith, drinker, day_worker]
    pos: [39, -42]
    attrs: {job: smith, age: 34, coin: 25, strength: 0.9, courage: 0.8, home: forge_house, workplace: forge}
  - id: bo
    tags: [villager, adult, smith, drinker, gambler, day_worker]
    pos: [42, -43]
    attrs: {job: smith, age: 36, coin: 14, strength: 0.9, courage: 0.3, home: forge_house, workplace: forge}
  - id: cy
    tags: [villager, child]
    pos: [14, 6]
    attrs: {job: child, age: 9, coin: 0, strength: 0.2, courage: 0.3, home: forge_house}

  - id: di
    tags: [villager, adult, baker, day_worker]
    pos: [-31, -39]
    attrs: {job: baker, age: 41, coin: 22, strength: 0.5, courage: 0.2, home: bakery_house, workplace: bakery}
  - id: edwin
    tags: [villager, adult, baker, gambler, day_worker]
    pos: [-29, -42]
    attrs: {job: baker, age: 44, coin: 18, strength: 0.6, courage: 0.2, home: bakery_house, workplace: bakery}
  - id: fay
    tags: [villager, child]
    pos: [10, 12]
    attrs: {job: child, age: 11, coin: 1, strength: 0.2, courage: 0.8, home: bakery_house}

  - id: gil
    tags: [villager, adult, miller, drinker, day_worker]
    pos: [-93, 38]
    attrs: {job: miller, age: 50, coin: 35, strength: 0.8, courage: 0.3, home: mill_house, workplace: mill}
  - id: hana
    tags: [villager, adult, miller, day_worker]
    pos: [-2, -4]
    beliefs: [stranger_at_the_ford]
    attrs: {job: miller, age: 47, coin: 30, strength: 0.6, courage: 0.2, home: mill_house, workplace: mill}
  - id: ivo
    tags: [villager, adult, miller, drinker, gambler, day_worker]
    pos: [-87, 41]
    attrs: {job: miller, age: 22, coin: 6, strength: 0.8, courage: 0.3, home: mill_house, workplace: mill}

  - id: jory
    tags: [villager, adult, farmer, drinker]
    pos: [-62, 97]
    attrs: {job: farmer, age: 45, coin: 9, strength: 0.8, courage: 0.2, home: north_farm, workplace: north_field}
  - id: kat
    tags: [villager, adult, farmer]
    pos: [1, -2]
    attrs: {job: farmer, age: 42, coin: 8, strength: 0.6, courage: 0.8, home: north_farm, workplace: north_field}
  - id: lem
    tags: [villager, adult, farmer, drinker, gambler]
    pos: [-63, 93]
    attrs: {job: farmer, age: 20, coin: 4, strength: 0.9, courage: 0.2, home: north_farm, workplace: north_field}
  - id: mina
    tags: [villager, adult, farmer]
    pos: [-59, 98]
    attrs: {job: farmer, age: 19, coin: 5, strength: 0.5, courage: 0.4, home: north_farm, workplace: north_field}
  - id: ned
    tags: [villager, child]
    pos: [-61, 95]
    attrs: {job: child, age: 8, coin: 0, strength: 0.1, courage: 0.4, home: north_farm}

  - id: osric
    tags: [villager, adult, farmer, drinker]
    pos: [-39, -98]
    attrs: {job: farmer, age: 52, coin: 11, strength: 0.7, courage: 0.6, home: south_farm, workplace: south_field}
  - id: pia
    tags: [villager, adult, farmer]
    pos: [-39, -92]
    attrs: {job: farmer, age: 48, coin: 9, strength: 0.5, courage: 0.4, home: south_farm, workplace: south_field}
  - id: quin
    tags: [villager, adult, farmer, drinker, gambler]
    pos: [-43, -94]
    attrs: {job: farmer, age: 25, coin: 5, strength: 0.9, courage: 0.5, home: south_farm, workplace: south_field}
  - id: rosa
    tags: [villager, adult, farmer, drinker]
    pos: [-41, -98]
    attrs: {job: farmer, age: 23, coin: 6, strength: 0.6, courage: 0.3, home: south_farm, workplace: south_field}
  - id: sim
    tags: [villager, child]
    pos: [-2, -16]
    attrs: {job: child, age: 10, coin: 0, strength: 0.2, courage: 0.5, home: south_farm}

  - id: tilda
    tags: [villager, adult, weaver, bookworm, day_worker]
    pos: [-70, -18]
    attrs: {job: weaver, age: 38, coin: 12, strength: 0.4, courage: 0.8, home: weavers_row, workplace: loom_shed}
  - id: ulf
    tags: [villager, adult, weaver, drinker, day_worker]
    pos: [-67, -21]
    attrs: {job: weaver, age: 40, coin: 10, strength: 0.6, courage: 0.9, home: weavers_row, workplace: loom_shed}
  - id: vera
    tags: [villager, adult, weaver, day_worker]
    pos: [-69, -20]
    attrs: {job: weaver, age: 27, coin: 9, strength: 0.4, courage: 0.7, home: weavers_row, workplace: loom_shed}
  - id: wat
    tags: [villager, adult, weaver, gambler, day_worker]
    pos: [-71, -22]
    attrs: {job: weaver, age: 29, coin: 7, strength: 0.7, courage: 0.4, home: weavers_row, workplace: loom_shed}

  - id: yara
    tags: [villager, adult, trader, day_worker]
    pos: [-8, 6]
    attrs: {job: trader, age: 35, coin: 60, strength: 0.4, courage: 0.5, home: traders_row, workplace: cloth_stall}
  - id: zed
    tags: [villager, adult, trader, drinker, gambler, day_worker]
    pos: [8, -6]
    attrs: {job: trader, age: 39, coin: 85, strength: 0.5, courage: 0.6, home: traders_row, workplace: tool_stall}
  - id: alys
    tags: [villager, adult, trader, day_worker]
    pos: [-6, -8]
    attrs: {job: trader, age: 31, coin: 40, strength: 0.4, courage: 0.7, home: traders_row, workplace: fruit_stall}
  - id: bram
    tags: [villager, adult, collector, drinker, day_worker]
    pos: [-14, 12]
    attrs: {job: collector, age: 43, coin: 45, strength: 0.8, courage: 0.6, home: traders_row, workplace: market}

  - id: father_col
    tags: [villager, adult, priest, bookworm, day_worker]
    pos: [11, 77]
    attrs: {job: priest, age: 61, coin: 15, strength: 0.3, courage: 0.3, home: rectory, workplace: church}
  - id: sister_dot
    tags: [villager, adult, priest, bookworm, day_worker]
    pos: [11, 80]
    attrs: {job: priest, age: 33, coin: 8, strength: 0.4, courage: 0.4, home: rectory, workplace: church}

  - id: lord_eric
    tags: [villager, adult, squire, drinker, gambler, day_worker]
    pos: [83, 59]
    attrs: {job: squire, age: 55, coin: 300, strength: 0.4, courage: 0.4, home: manor, workplace: manor}
  - id: lady_fen
    tags: [villager, adult, squire, drinker, bookworm, day_worker]
    pos: [80, 60]
    attrs: {job: squire, age: 49, coin: 220, strength: 0.3, courage: 0.2, home: manor, workplace: manor}

  - id: greta
    tags: [villager, adult, keeper]
    pos: [3, -12]
    attrs: {job: keeper, age: 46, coin: 50, strength: 0.6, courage: 0.7, home: keepers_cottage, workplace: boar}
  - id: hob
    tags: [villager, adult, farmer, drinker]
    pos: [64, 22]
    attrs: {job: farmer, age: 48, coin: 12, strength: 0.8, courage: 0.7, home: keepers_cottage, workplace: south_field}

  - id: old_ike
    tags: [villager, adult, elder, drinker, day_worker]
    pos: [-94, -60]
    attrs: {job: elder, age: 78, coin: 6, strength: 0.2, courage: 0.9, home: old_cottage, workplace: old_cottage}
  - id: old_jen
    tags: [villager, adult, elder, day_worker]
    pos: [-98, -57]
    attrs: {job: elder, age: 74, coin: 7, strength: 0.2, courage: 0.3, home: old_cottage, workplace: old_cottage}

  - id: karl
    tags: [villager, adult, guard, day_watch]
    pos: [0, 110]
    attrs: {job: guard, age: 24, coin: 12, strength: 0.8, courage: 0.3, home: barracks, workplace: north_gate}
  - id: lotte
    tags: [villager, adult, guard, day_watch]
    pos: [120, 0]
    attrs: {job: guard, age: 26, coin: 13, strength: 0.8, courage: 0.6, home: barracks, workplace: east_gate}
  - id: mark
    tags: [villager, adult, guard, corrupt, drinker, day_watch]
    pos: [0, -110]
    attrs: {job: guard, age: 28, coin: 14, strength: 0.8, courage: 0.9, home: barracks, workplace: south_gate}
  - id: nora
    tags: [villager, adult, guard, day_watch]
    pos: [-120, 0]
    attrs: {job: guard, age: 30, coin: 15, strength: 0.8, courage: 0.8, home: barracks, workplace: west_gate}
  - id: otto
    tags: [villager, adult, guard, night_watch]
    pos: [72, -76]
    attrs: {job: guard, age: 32, coin: 16, strength: 0.8, courage: 0.2, home: barracks, workplace: north_gate}
  - id: petra
    tags: [villager, adult, guard, night_watch]
    pos: [70, -76]
    attrs: {job: guard, age: 34, coin: 17, strength: 0.8, courage: 0.4, home: barracks, workplace: east_gate}
  - id: rolf
    tags: [villager, adult, guard, night_watch]
    pos: [71, -78]
    attrs: {job: guard, age: 36, coin: 18, strength: 0.8, courage: 0.9, home: barracks, workplace: south_gate}
  - id: sten
    tags: [villager, adult, guard, corrupt, drinker, night_watch]
    pos: [67, -77]
    attrs: {job: guard, age: 38, coin: 19, strength: 0.8, courage: 0.6, home: barracks, workplace: west_gate}
  - id: tova
    tags: [villager, adult, guard, officer, honest, day_watch]
    pos: [12, -10]
    attrs: {job: guard, age: 45, coin: 30, strength: 0.7, courage: 0.5, home: barracks, workplace: market}

  # The game moves the player, who starts at the edge of the market.
  - {id: player, kind: player, pos: [12, 14], attrs: {coin: 20}}
