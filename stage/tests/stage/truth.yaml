# Cases in which a default, a removal or low detail could give a wrong answer.
scenarios:
  An exit after three days outlasts a wait_until:
    given:
      variables: {ok: {type: bool}}
      entities: [{id: a}]
      situations: {q: {limit: 1, roles: {a: {}}, outcomes: {late: {}}, phases: [{name: p, play: {a: {wait_until: ok}}, exits: [{after: 3d, to: late}]}]}}
    steps: [{advance: 73h}, {expect: 'times("q:late") == 1'}]

  A scene's own timeout outlasts a wait_until:
    given:
      variables: {ok: {type: bool}}
      entities: [{id: a}]
      situations: {q: {limit: 1, timeout: 3d, roles: {a: {}}, phases: [{name: p, play: {a: {wait_until: ok}}}]}}
    steps: [{advance: 3h}, {set: ok = true}, {advance: 1m}, {expect: 'times("q:completed") == 1'}]

  A timeout node outlasts a wait_until:
    given:
      variables: {ok: {type: bool}}
      entities: [{id: a}]
      situations: {q: {limit: 1, roles: {a: {}}, phases: [{name: p, play: {a: {timeout: {after: 5h, run: {wait_until: ok}}}}}]}}
    steps: [{advance: 3h}, {set: ok = true}, {advance: 1m}, {expect: 'times("q:completed") == 1'}]

  A wait until a later time is not cut short:
    given:
      entities: [{id: a}]
      situations: {q: {limit: 1, roles: {a: {}}, variables: {began: time}, phases: [{name: p, play: {a: {wait_until: time >= began + 3h}}}]}}
    steps: [{advance: 4h}, {expect: 'times("q:completed") == 1'}]

  An exit on since is not cut short:
    given:
      entities: [{id: a}]
      situations: {q: {limit: 1, roles: {a: {}}, phases: [{name: p, stay: true, exits: [{if: 'since("q") >= 3h', to: completed}]}]}}
    steps: [{advance: 4h}, {expect: 'times("q:completed") == 1'}]

  An exit on a later day is not cut short:
    given:
      entities: [{id: a}]
      situations: {q: {limit: 1, roles: {a: {}}, phases: [{name: p, stay: true, exits: [{if: day >= 3, to: completed}]}]}}
    steps: [{advance: 4d}, {expect: 'times("q:completed") == 1'}]

  A role outlasts its partner's computed wait:
    given:
      attributes: {done: {type: bool}, hours: {type: number, default: 3}}
      entities: [{id: a, tags: [smith]}, {id: b}]
      situations: {q: {limit: 1, roles: {a: {tags: [smith]}, b: {}}, phases: [{name: p, play: {a: [{wait: a.hours * 1h}, {set: a.done = true}], b: {wait_until: a.done}}}]}}
    steps: [{advance: 4h}, {expect: 'times("q:completed") == 1'}]

  A role outlasts its partner's long walk:
    given:
      entities: [{id: a, tags: [smith], pos: [0,0], speed: 1}, {id: b, pos: [5000,0]}]
      situations: {q: {limit: 1, roles: {a: {tags: [smith]}, b: {}}, phases: [{name: p, play: {a: {do: go_to(b)}, b: {wait_until: "dist(a,b) < 3"}}}]}}
    steps: [{advance: 4h}, {expect: 'times("q:completed") == 1'}]

  A goal goes on after a computed wait:
    given:
      attributes: {h: {type: number, default: 2}}
      entities: [{id: a}]
      goals: {g: {atoms: {x: {}, y: {}}, rules: {one: {gives: x, effort: 1, run: {wait: self.h * 1h}}, two: {needs: x, gives: y, effort: 1, run: {wait: 1s}}}, endings: {won: {needs: y, desire: 10}}}}
      situations: {q: {limit: 1, roles: {a: {}}, phases: [{name: p, play: {a: {goal: g()}}}]}}
    steps: [{advance: 4h}, {expect: 'times("q:completed") == 1'}]

  A computed wait stays uninterruptible:
    given:
      attributes: {done: {type: bool}, m: {type: number, default: 30}, alarm: {type: bool}}
      entities: [{id: a, schedules: [s], brains: [b]}]
      tasks: {t: {run: {uninterruptible: [{wait: self.m * 1m}, {set: self.done = true}]}}}
      schedules: {s: {free_time: {tasks: [t]}}}
      brains: {b: {when: self.alarm, run: {wait: 1d}}}
    steps: [{advance: 1m}, {set: a.alarm = true}, {advance: 1h}, {expect: a.done}]

  At low detail an entry for one weekday counts on that day only:
    given:
      entities: [{id: pub, kind: place, pos: [100,0], radius: 3}, {id: forge, kind: place, pos: [0,100], radius: 3}, {id: lo, pos: [0,0], schedules: [day], detail: low}, {id: hi, pos: [0,0], schedules: [day]}]
      schedules: {day: {entries: [{from: "07:00", to: "12:00", place: forge}, {from: "18:00", to: "23:00", place: pub, when: weekday == 4}]}}
    steps: [{advance: 4d3h}, {update: {id: lo, detail: full}}, {expect: ["inside(hi, forge)", "inside(lo, forge)"]}]

  At low detail yesterday's entry has counted:
    given:
      entities: [{id: fair, kind: place, pos: [100,0], radius: 3}, {id: lo, pos: [0,0], schedules: [day], detail: low}, {id: hi, pos: [0,0], schedules: [day]}]
      schedules:
        day: {entries: [{from: "18:00", to: "23:00", place: fair, when: day == 0}]}
    steps: [{advance: 25h}, {update: {id: lo, detail: full}}, {expect: ["inside(hi, fair)", "inside(lo, fair)"]}]

  At low detail later rain does not undo the morning:
    given:
      variables: {rain: {type: bool}}
      entities: [{id: field, kind: place, pos: [100,0], radius: 3}, {id: lo, pos: [0,0], schedules: [day], detail: low}, {id: hi, pos: [0,0], schedules: [day]}]
      schedules:
        day: {entries: [{from: "07:00", to: "12:00", place: field, when: not rain}]}
    steps: [{advance: "13:00"}, {set: rain = true}, {advance: 1m}, {update: {id: lo, detail: full}}, {expect: ["inside(hi, field)", "inside(lo, field)"]}]

  At low detail a later change of job does not undo the morning:
    given:
      attributes: {job: {type: entity}}
      entities: [{id: mill, kind: place, pos: [100,0], radius: 3}, {id: forge, kind: place, pos: [0,100], radius: 3}, {id: lo, pos: [0,0], schedules: [day], detail: low, attrs: {job: mill}}, {id: hi, pos: [0,0], schedules: [day], attrs: {job: mill}}]
      schedules: {day: {entries: [{from: "07:00", to: "12:00", place: self.job}]}}
    steps: [{advance: "13:00"}, {set: [lo.job = forge, hi.job = forge]}, {advance: 1m}, {update: {id: lo, detail: full}}, {expect: ["inside(hi, mill)", "inside(lo, mill)"]}]

  A limit survives a role that is renamed while another is added:
    given:
      entities: [{id: a, tags: [g]}, {id: b, tags: [r]}, {id: sq, kind: place}]
      situations: {gift: {cooldown: 0, limit: {times: 1, each: [taker]}, roles: {giver: {tags: [g]}, taker: {tags: [r]}}}}
    steps: [{advance: 1m}, {content: {situations: {gift: {cooldown: 0, limit: {times: 1, each: [recipient]}, roles: {spot: {kind: place}, giver: {tags: [g]}, recipient: {tags: [r]}}}}}}, {advance: 1h}, {expect: 'times("gift") == 1'}]

  So does a cooldown for a pair:
    given:
      entities: [{id: a, tags: [g]}, {id: b, tags: [r]}, {id: sq, kind: place}]
      situations: {gift: {cooldown: {for: 7d, per: [taker]}, roles: {giver: {tags: [g]}, taker: {tags: [r]}}}}
    steps: [{advance: 1m}, {content: {situations: {gift: {cooldown: {for: 7d, per: [recipient]}, roles: {spot: {kind: place}, giver: {tags: [g]}, recipient: {tags: [r]}}}}}}, {advance: 1h}, {expect: 'times("gift") == 1'}]

  A tree's variable does not take up an id that is used again:
    given:
      attributes: {hit: {type: number}}
      entities: [{id: wolf, tags: [wolf]}, {id: a, brains: [b]}]
      brains: {b: {run: [{find: {each: m, in: 'tagged("wolf")'}}, {wait: 10m}, {force_success: {set: m.hit += 1}}, {wait: 1d}]}}
    steps: [{advance: 1m}, {remove: wolf}, {advance: 1m}, {put: {id: wolf, tags: [wolf]}}, {advance: 10m}, {expect: wolf.hit == 0}]

  A message does not take up the id of its sender:
    given:
      attributes: {hit: {type: number}}
      messages: {growl: {expires: 1d}}
      entities: [{id: wolf, brains: [growler]}, {id: a, brains: [hunter]}]
      brains:
        growler: {run: [{send: {message: growl, to: 'entity("a")'}}, {wait: 1d}]}
        hunter: {run: [{wait: 10m}, {receive: growl}, {set: self.hit = 1}, {force_success: {set: sender.hit += 1}}, {wait: 1d}]}
    steps: [{advance: 1m}, {remove: wolf}, {put: {id: wolf}}, {advance: 10m}, {expect: [a.hit == 1, wolf.hit == 0]}]

  Outside a scene a wait_until gives up after an hour:
    given:
      attributes: {gave_up: {type: bool}}
      entities: [{id: a, brains: [b]}]
      brains: {b: {run: [{force_success: {wait_until: self.gave_up}}, {set: self.gave_up = true}, {wait: 1d}]}}
    steps: [{advance: 59m}, {expect: not a.gave_up}, {advance: 2m}, {expect: a.gave_up}]

  A repair gives no distance from somebody outside its cast:
    given:
      entities: [{id: a, pos: [0, 0]}, {id: b, pos: [100, 0]}, {id: c, pos: [300, 0]}]
      situations: {q: {start: manual, roles: {x: {}, y: {}}, where: "dist(x, y) > 500"}}
    steps:
      - expect: {cast: {situation: q, why_not: {repairs: {includes: [{message: if a were 501 away from c}]}}}}
      - expect: {cast: {situation: q, why_not: {repairs: {not: {includes: [{message: if c were 500 away from b}]}}}}}
