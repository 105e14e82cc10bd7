# Tags grant these, so a new villager needs only tags, a home and a workplace.
schedules:
  villager:
    granted_by: [villager]
    entries:
      # Only a scene of priority 50 or more, such as a fire, wakes a sleeper.
      - {from: "22:30", to: "06:00", place: self.home, tasks: [sleep], interruptible: 50}
      - {from: "06:00", to: "07:30", place: self.home, tasks: [eat, rest]}
    free_time:
      tasks: [eat, rest, read, pray, stroll, fetch_water, play, visit_friend, visit_pub]
      cutoff: 0.1
    needs:
      hunger: {"06:00": 0.7, "06:30": 0.1, "12:00": 0.4, "12:30": 0.1, "19:00": 0.5, "19:30": 0.1}
      fatigue: {"06:00": 0.05, "22:30": 0.7}

  day_work:
    granted_by: [day_worker]
    entries:
      - {from: "08:00", to: "17:00", days: [mon, tue, wed, thu, fri, sat], place: self.workplace, tasks: [work, eat]}

  field_work:
    granted_by: [farmer]
    entries:
      - {from: "07:30", to: "17:00", when: weather != "rain", place: self.workplace, tasks: [work, eat]}
      - {from: "07:30", to: "17:00", when: weather == "rain", place: self.home, tasks: [mend_tools, eat]}

  lessons:
    granted_by: [child]
    entries:
      - {from: "09:00", to: "12:00", days: [mon, tue, wed, thu, fri], place: church, tasks: [work]}

  mass:
    granted_by: [villager]
    priority: 1
    entries:
      - {from: "09:00", to: "10:00", days: [sun], place: church, tasks: [attend_mass]}

  # `emit("festival")`, from a scene or from the game, empties the workshops for a day.
  festival:
    granted_by: [villager]
    priority: 1
    "on": {event: festival, for: 1d}
    entries:
      - {from: "10:00", to: "22:00", place: market, tasks: [play, stroll, eat]}

  # The watch and the pub keep hours of their own, above all of those.
  keeping:
    granted_by: [keeper]
    priority: 2
    entries:
      - {from: "15:00", to: "23:00", place: self.workplace, tasks: [keep_pub, eat], interruptible: 10}

  day_watch:
    granted_by: [day_watch]
    priority: 2
    entries:
      - {from: "06:00", to: "18:00", place: self.workplace, tasks: [stand_guard, patrol, loiter, eat], interruptible: 10}

  night_watch:
    granted_by: [night_watch]
    priority: 2
    entries:
      - {from: "18:00", to: "06:00", place: self.workplace, tasks: [stand_guard, eat], interruptible: 10}
      - {from: "07:00", to: "14:30", place: self.home, tasks: [sleep], interruptible: 50}
