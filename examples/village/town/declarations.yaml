# What every file of the village may speak of.
format: 1

settings:
  start_time: "08:00"             # Monday, as people leave for work and the market opens

attributes:
  job:      {type: text}
  age:      {type: number, default: 30}
  coin:     {type: number, default: 10, min: 0}
  strength: {type: number, default: 0.5, min: 0, max: 1}
  courage:  {type: number, default: 0.5, min: 0, max: 1}
  home:      {type: entity}
  workplace: {type: entity}
  # Needs run from 0 to 1. They drift by themselves, and tasks bring them back.
  hunger:  {type: number, default: 0.2, min: 0, max: 1, per_hour: 0.06}
  fatigue: {type: number, default: 0.1, min: 0, max: 1, per_hour: 0.04}
  drunk:   {type: number, default: 0, min: 0, max: 1, per_hour: -0.1}
  # Of things.
  price:  {type: number, default: 1, min: 0}
  guests: {type: number, default: 0, min: 0}

variables:
  weather: {type: text, default: fair}

link_types:
  knows:  {symmetric: true}
  friend: {symmetric: true}
  enemy:  {symmetric: true}
  spouse: {symmetric: true}
  lover:  {symmetric: true}
  kin:    {symmetric: true}
  dislikes: {}
  trusts: {}
  # From a table to its seats.
  seat: {}
  # From a trader to her stall, or a keeper to his pub.
  keeps: {}
  # From a trader to her wares.
  stocks: {}
  # From anyone to what they have bought.
  owns: {}

actions:
  say:          {params: [to, line], duration: 15s}
  talk:         {params: [to, about], duration: 1m}
  sit_down:     {params: [seat], duration: 2s}
  stand_up:     {duration: 2s}
  put_down_mug: {duration: 1s}
