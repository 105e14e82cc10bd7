# Shows: a deck of sixty small events, each one line on one of three bases. Odds say what is common and what is rare.
decks:
  # Brisk, so that a week shows all sixty. A director's `rate` of 0.15 makes it about four a day.
  quiet_year: {every: 30m, when: 7 <= hour < 21, recent: 50}

actions:
  act_out: {params: [deed], duration: 2m}
  join_in: {params: [with], duration: 2m}

situations:
  small_event:
    abstract: true
    deck: quiet_year
    tags: [calm, small_event]
    cooldown: {for: 7d, each: [who]}      # each variant counts by itself
    forget_after: 7d
    roles:
      who: {tags: [villager]}
    phases:
      - name: happen
        play:
          who: {do: act_out(deed)}

  small_pair:
    abstract: true
    extends: small_event
    roles:
      other: {tags: [villager], where: 'dist(who, other) < 20'}
    marks:
      other: {facing: who}
    phases:
      - name: happen
        play:
          who: [{barrier: met}, {do: act_out(deed)}]
          other: [{barrier: met}, {do: join_in(who)}]

  small_trio:
    abstract: true
    extends: small_pair
    roles:
      other: {count: 2}

  stubbed_toe: {extends: small_event, odds: 4, variables: {deed: '"stubs a toe"'}}
  sneezing_fit: {extends: small_event, odds: 4, variables: {deed: '"sneezes seven times"'}}
  whistled_tune: {extends: small_event, odds: 4, variables: {deed: '"whistles a tune"'}}
  stone_in_shoe: {extends: small_event, odds: 4, variables: {deed: '"shakes a stone from a shoe"'}}
  long_yawn: {extends: small_event, odds: 4, variables: {deed: '"yawns hugely"'},
    effects: who.fatigue += 0.05}
  cloud_gazing: {extends: small_event, odds: 3, variables: {deed: '"stares at the clouds"'}}
  hiccups: {extends: small_event, odds: 3, variables: {deed: '"gets the hiccups"'}}
  lost_button: {extends: small_event, odds: 3, variables: {deed: '"hunts for a button"'}}
  torn_sleeve: {extends: small_event, odds: 3, variables: {deed: '"tears a sleeve"'}}
  windfall_apple: {extends: small_event, odds: 3, variables: {deed: '"eats a windfall apple"'},
    effects: who.hunger -= 0.1}
  stray_cat: {extends: small_event, odds: 3, variables: {deed: '"strokes a stray cat"'}}
  splinter: {extends: small_event, odds: 2, variables: {deed: '"picks at a splinter"'}}
  wasp_sting: {extends: small_event, odds: 2, variables: {deed: '"is stung by a wasp"'}}
  lost_hat: {extends: small_event, odds: 2, variables: {deed: '"chases a hat"'}}
  cartwheel: {extends: small_event, odds: 2, variables: {deed: '"turns a cartwheel"'},
    roles: {who: {tags: [child]}}}
  loose_tooth: {extends: small_event, odds: 2, variables: {deed: '"wiggles a loose tooth"'},
    roles: {who: {tags: [child]}}}
  aching_knee: {extends: small_event, odds: 2, variables: {deed: '"smells rain in a knee"'},
    where: who.age > 50}
  lucky_penny: {extends: small_event, odds: 1, variables: {deed: '"finds a penny"'},
    effects: 'transfer(entity("village").coin, who.coin, 1)'}
  four_leaf_clover: {extends: small_event, odds: 0.5, variables: {deed: '"finds a four-leaf clover"'},
    effects: 'tag(who, "lucky", 7d)'}
  white_stag: {extends: small_event, odds: 0.5, variables: {deed: '"glimpses a white stag"'}}
  evening_star: {extends: small_event, odds: 1, variables: {deed: '"wishes on the first star"'},
    when: hour >= 18}
  old_arrowhead: {extends: small_event, odds: 0.5, variables: {deed: '"turns up an old arrowhead"'}}

  shared_joke: {extends: small_pair, odds: 4, variables: {deed: '"tells a joke"'}}
  borrowed_twine: {extends: small_pair, odds: 4, variables: {deed: '"borrows some twine"'}}
  weather_grumble: {extends: small_pair, odds: 4, variables: {deed: '"grumbles at the weather"'}}
  recipe_swap: {extends: small_pair, odds: 3, variables: {deed: '"passes on a recipe"'}}
  compliment: {extends: small_pair, odds: 3, variables: {deed: '"admires a hat"'},
    effects: 'weight(other, "regard", who) += 1'}
  trodden_foot: {extends: small_pair, odds: 3, variables: {deed: '"treads on a foot"'},
    effects: 'weight(other, "regard", who) -= 1'}
  shared_crust: {extends: small_pair, odds: 3, variables: {deed: '"shares a crust"'},
    effects: other.hunger -= 0.1}
  riddle: {extends: small_pair, odds: 3, variables: {deed: '"asks a riddle"'}}
  odd_dream: {extends: small_pair, odds: 3, variables: {deed: '"recounts a dream"'}}
  returned_pot: {extends: small_pair, odds: 3, variables: {deed: '"returns a pot"'}}
  cough_cure: {extends: small_pair, odds: 2, variables: {deed: '"recommends goose fat"'}}
  wrong_name: {extends: small_pair, odds: 2, variables: {deed: '"uses the wrong name"'}}
  arm_wrestling: {extends: small_pair, odds: 2, variables: {deed: '"offers to arm-wrestle"'},
    where: who.strength > 0.6 and other.strength > 0.6}
  scolding: {extends: small_pair, odds: 2, variables: {deed: '"gives a scolding"'},
    roles: {who: {tags: [adult]}, other: {tags: [child]}}}
  knot_lesson: {extends: small_pair, odds: 2, variables: {deed: '"teaches a knot"'},
    roles: {who: {tags: [adult]}, other: {tags: [child]}}}
  old_days: {extends: small_pair, odds: 2, variables: {deed: '"talks of the old days"'},
    where: who.age > other.age + 20}
  posy: {extends: small_pair, odds: 2, variables: {deed: '"offers a posy"'},
    where: 'linked(who, "spouse", other)'}
  small_loan: {extends: small_pair, odds: 1, variables: {deed: '"lends a coin"'},
    where: who.coin > 20, effects: 'transfer(who.coin, other.coin, 1)'}
  palm_reading: {extends: small_pair, odds: 1, variables: {deed: '"reads a palm"'}}
  haircut: {extends: small_pair, odds: 1, variables: {deed: '"trims a fringe"'}}
  secret_told: {extends: small_pair, odds: 0.5, variables: {deed: '"confides a secret"'},
    effects: 'link(who, "trusts", other)'}
  lost_ring: {extends: small_pair, odds: 0.5, variables: {deed: '"returns a long-lost ring"'},
    effects: 'weight(other, "regard", who) += 5'}

  tall_tale: {extends: small_trio, odds: 4, variables: {deed: '"tells a tall tale"'}}
  turnip_dispute: {extends: small_trio, odds: 4, variables: {deed: '"argues about turnips"'}}
  stuck_cart: {extends: small_trio, odds: 3, variables: {deed: '"heaves at a stuck cart"'}}
  loose_hen: {extends: small_trio, odds: 3, variables: {deed: '"corners a loose hen"'}}
  sung_round: {extends: small_trio, odds: 3, variables: {deed: '"starts a round"'}}
  knucklebones: {extends: small_trio, odds: 3, variables: {deed: '"throws knucklebones"'}}
  heavy_beam: {extends: small_trio, odds: 2, variables: {deed: '"shifts a beam"'},
    where: who.strength > 0.6}
  ghost_story: {extends: small_trio, odds: 2, variables: {deed: '"tells a ghost story"'},
    when: hour >= 17}
  mimicry: {extends: small_trio, odds: 2, variables: {deed: '"mimics the squire"'}}
  foot_race: {extends: small_trio, odds: 2, variables: {deed: '"proposes a race"'},
    where: who.age < 30}
  runaway_pig: {extends: small_trio, odds: 2, variables: {deed: '"chases a pig"'}}
  juggling: {extends: small_trio, odds: 1, variables: {deed: '"juggles three eggs"'}}
  birthday: {extends: small_trio, odds: 1, variables: {deed: '"has a birthday"'},
    effects: who.age += 1}
  bee_swarm: {extends: small_trio, odds: 1, variables: {deed: '"takes a swarm of bees"'}}
  giant_marrow: {extends: small_trio, odds: 0.5, variables: {deed: '"shows off a giant marrow"'}}
  two_headed_lamb: {extends: small_trio, odds: 0.5, variables: {deed: '"swears to a two-headed lamb"'}}
