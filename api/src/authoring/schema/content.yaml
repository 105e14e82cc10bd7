declaration: &declaration
  required: [type]
  keys:
    type: {enum: [number, text, bool, entity], about: "What it holds."}
    default: {<<: *name, about: "The value until one is set."}
    min: {<<: *number, about: "A number is clamped to this."}
    max: {<<: *number, about: "A number is clamped to this."}
    per_hour: {<<: *number, about: "A number drifts by this much."}
memory: &memory {<<: *whole, about: "How many beliefs an entity keeps. Default: all."}
fade: &fade {<<: *duration, about: "How long a certain belief takes to be forgotten. Default: never."}
entity:
  required: [id]
  keys:
    id: {<<: *name, about: "Any text. Case matters."}
    kind: {<<: *kind, about: "Default: npc."}
    tags: {<<: *names, about: "They need no declaration."}
    pos: {<<: *pos, about: "2 or 3 coordinates."}
    radius: {<<: *number, about: "How far `inside` reaches."}
    attrs: {named: {type: [string, number, boolean, "null"]}, about: "Values of declared attributes."}
    schedules: {<<: *names, about: "The schedules that it follows."}
    brains: {<<: *names, about: "Its sub-brains."}
    type: {<<: *name, about: "For a place or object: which of `types` says what it offers."}
    speed: {<<: *number, about: "Units a second, when the service walks it. Default 1.4."}
    embodied: {<<: *flag, about: "Whether the game plays its actions."}
    held: {<<: *flag, about: "Whether the game has taken it."}
    detail: {enum: [full, low], about: "With low, it runs no tree and cannot be cast."}
    memory: *memory
    fade: *fade
    beliefs:
      about: "What it believes at first."
      many:
        anyOf:
          - *name
          - required: [about]
            keys:
              about: {<<: *name, about: "A fact, or an entity whose position it knows."}
              confidence: {<<: *share, about: "Default 1."}
              source: {<<: *name, about: "Who told it."}
              pos: {<<: *pos, about: "Where it believes that entity to be."}
link_ends: &link_ends
  from: {<<: *name, about: "An entity's id."}
  type: {<<: *name, about: "One of `link_types`."}
  to: {<<: *name, about: "An entity's id."}
link: &link
  required: [from, type, to]
  keys:
    <<: *link_ends
    weight: {<<: *number, about: "Default 1."}
    expires: {<<: *duration, about: "How long it lasts. Default: as its type says."}
content:
  keys:
    format: {enum: [1], about: "The version of the format."}
    settings:
      about: "The world's time-outs and bounds."
      keys:
        start_time: {type: [string, number], about: "Where a world that has not been played begins: a time on day 0 such as '17:30', or a duration such as 2d8h."}
        recheck: {<<: *duration, about: "How soon a condition that changes with time alone is noticed. Default 10s."}
        action_timeout: {<<: *duration, about: "How long past its duration an action may go unreported. Default 10m."}
        cancel_timeout: {<<: *duration, about: "How long the game has to answer a cancel. Default 30s."}
        cleanup_timeout: {<<: *duration, about: "How long a cleanup may run. Default 10m."}
        scene_timeout: {<<: *duration, about: "For a situation without a timeout. Default 1h."}
        memory: *memory
        fade: *fade
        chain_limit: {<<: *whole, about: "How many scenes may set each other off with no time passing. Default 16."}
        casting_budget: {<<: *whole, about: "Units of work for each situation in one try."}
        event_retention: {<<: *whole, about: "How many events the log keeps."}
    attributes: {named: *declaration, about: "Values that every entity has, read as a.coin."}
    variables: {named: *declaration, about: "Values of the whole world, read by their bare names."}
    link_types:
      about: "The kinds of link between entities."
      named:
        keys:
          symmetric: {<<: *flag, about: "One link, seen from both ends."}
          exclusive: {<<: *flag, about: "An entity has at most one, and a new one replaces it."}
          acyclic: {<<: *flag, about: "A link that would close a circle is refused."}
          expires: {<<: *duration, about: "How long such a link lasts."}
    conditions:
      about: "Named conditions and values that any expression can call."
      named:
        anyOf:
          - *conditions
          - keys:
              params: *entity_params
              where: {<<: *conditions, about: "The conditions that it stands for."}
              value: {<<: *expression, about: "Instead of `where`: the value that it stands for."}
    entities: {items: {ref: entity}, about: "The NPCs, places, objects and facts that the world starts with."}
    links: {items: *link, about: "The links that the world starts with."}
    actions: {named: *action, about: "The orders that the game can be given."}
    messages: {named: *message, about: "What trees can send each other."}
    trees: {named: *named_tree, about: "Trees that others call with `subtree`."}
    tasks: {named: *task, about: "What NPCs choose among in daily life."}
    schedules: {named: *schedule, about: "Which tasks are open at which times."}
    brains: {named: *brain, about: "Sub-brains: layers above daily life, such as fright or combat."}
    types: {named: *object_type, about: "What places and objects offer."}
    routes: {named: *network, about: "Networks of waypoints that walks follow."}
    situations: {named: *situation, about: "Pieces of life, each with who can play it and what they then do."}
    watches: {named: *watch, about: "Standing queries, which emit an event when they become true or false."}
    stories: {named: *story, about: "Patterns of events: this, and then that with the same people."}
    plots: {named: *plot, about: "Planners that steer the world towards an ending."}
    goals: {named: *goal, about: "Planners by which one NPC pursues an end."}
