kind: &kind {enum: [npc, player, place, object, fact]}
role_pattern: &role_pattern
  kind: {many: {enum: [npc, player, place, object, fact, any]}, about: "The kinds of entity that it takes. Default: npc."}
  tags: {<<: *names, about: "Tags that a member must all have."}
  count: {<<: *count, about: "Makes it a group of this many, or of [least, most]."}
  where: {<<: *conditions, about: "What each member must meet. It may name any role."}
  score: {<<: *expression, about: "Added to the cast's score for each member."}
  reserve: {<<: *flag, about: "Whether a member is in one scene at a time. Default: true for NPCs and objects."}
where: &where {<<: *conditions, about: "What the cast as a whole must meet."}
effects: &effects {<<: *statements, about: "Statements that run all or none."}
if: &if {<<: *conditions, about: "Conditions that must hold."}
booking: &booking
  if: *if
  after: {<<: *duration, about: "The wait before the first try."}
  at: {<<: *clock, about: "The time of day of the first try."}
  days_later: {<<: *whole, about: "With `at`: so many days after today."}
  within: {<<: *duration, about: "How long it is tried for. Default 10m."}
bind: &bind {named: *name, about: "For a role or variable, the event's argument that it takes."}
counted: &counted
  per: {<<: *names, about: "Counts scenes with the same set of entities in these roles."}
  each: {<<: *names, about: "Counts every entity in these roles by itself."}
times: &times {<<: *whole, about: "The most scenes."}
destination: &destination {<<: *name, about: "A phase, a named outcome, `completed` or `aborted`."}
exits: &exits
  many:
    keys:
      event: {<<: *name, about: "It fires on this event or signal."}
      bind: *bind
      if: {<<: *conditions, about: "It fires when these hold."}
      for: {<<: *duration, about: "How long `if` must have held."}
      after: {<<: *duration, about: "It fires after this long."}
      effects: *effects
      to: *destination
during: &during {<<: *names, about: "The phases in which this applies. Default: all."}
outcome: &outcome
  effects: {<<: *statements, about: "Statements that run, all or none, when the scene ends so."}
  then:
    about: "Hands the cast on to another situation."
    many:
      required: [situation]
      keys:
        <<: *booking
        situation: {<<: *name, about: "The next situation."}
        pin: {named: *expression, about: "For each of its roles, an entity or a list of them."}
        set: {named: *expression, about: "Starting values for its variables."}
situation: &situation
  required: [roles]
  keys:
    <<: *outcome
    roles:
      about: "Who and what takes part, by role name."
      named:
        keys:
          <<: *role_pattern
          on_loss: {enum: [abort, continue, recast], about: "What follows when a member is lost. Default: abort, or for a group, continue."}
          join: {anyOf: [*flag, {keys: {in: *during}}], about: "Whether free entities that fit join the running scene."}
          leave: {anyOf: [*conditions, {required: [if], keys: {if: *if, in: *during}}], about: "A member for whom this holds leaves."}
          order: {<<: *expression, about: "A number for each member, by which the group is kept sorted."}
          one_per: {<<: *name, about: "A group role. This role has one prop for each of its members."}
          overlay: {<<: *flag, about: "Whether the NPC plays this on top of what it is doing."}
    where: *where
    score: {<<: *expression, about: "Casting prefers a higher score."}
    tags: {<<: *names, about: "Labels for controls, guards and searches."}
    start: {enum: [auto, manual], about: "Whether it is tried without being asked for. Default: auto, unless it has a trigger."}
    every: {<<: *duration, about: "How often it is tried. Default 10s."}
    when: {<<: *conditions, about: "Conditions on the clock, variables and named entities, tested before casting."}
    chance: {<<: *share, about: "The probability that each scene which a try or a trigger would start goes ahead. Default 1."}
    trigger:
      about: "Events or times of day that book it."
      many:
        keys:
          <<: *booking
          event: {<<: *name, about: "An emitted event's name, or a kind of event."}
          bind: *bind
          daily: {many: *clock, about: "Instead of `event`: times of day."}
          for_each: {<<: *name, about: "A role: one booking for each entity of its kind and tags."}
    on_expiry: {<<: *statements, about: "Statements that run when a booking cannot be cast in time."}
    priority: {<<: *whole, about: "It may take its required members from scenes of lower priority. Default 0."}
    weight: {<<: *number, about: "Its worth when situations compete for the same people. Default 1."}
    cooldown:
      about: "No new scene for so long after one starts. Default, if auto: 1h for each NPC."
      many: {anyOf: [*duration, {required: [for], keys: {<<: *counted, for: {<<: *duration, about: "How long."}}}]}
    limit:
      about: "The most scenes that may start."
      many:
        anyOf:
          - *whole
          - required: [times]
            keys: {<<: *counted, times: *times, within: {<<: *duration, about: "In any such span. Default: ever."}}
    max_running:
      about: "The most scenes at once."
      many: {anyOf: [*whole, {required: [times], keys: {<<: *counted, times: *times}}]}
    variables:
      about: "The scene's own values, each with an expression to start from, or a type."
      named: {anyOf: [*expression, {required: [type], keys: {type: {<<: *value_type, about: "It starts empty."}}}]}
    phases:
      about: "What happens, in order."
      many:
        keys:
          name: {<<: *name, about: "For assignments, events and destinations."}
          play: {named: *tree, about: "For each role, the tree that its members run."}
          effects: {<<: *statements, about: "Statements that run when all the trees have succeeded."}
          next:
            about: "Where to go then: a destination, or branches. Default: the following phase."
            many:
              anyOf:
                - *name
                - required: [to]
                  keys:
                    if: *if
                    weight: {<<: *expression, about: "Draws among the weighted branches that hold."}
                    effects: *effects
                    to: *destination
          stay: {<<: *flag, about: "Whether it waits for an exit once the trees are done."}
          exits: {<<: *exits, about: "Ways out of this phase."}
    keep:
      about: "Conditions that must stay true, or the scene aborts."
      many:
        anyOf:
          - type: [string, boolean]
          - {required: [if], keys: {if: *if, grace: {<<: *duration, about: "How long it may be false."}}}
    exits: {<<: *exits, about: "Ways out of any phase."}
    timeout: {<<: *duration, about: "The scene aborts after this long. Default: 1h more than its waits."}
    outcomes: {named: {keys: *outcome}, about: "Named endings, and `completed` and `aborted`."}
    cleanup: {named: *tree, about: "For each role, a tree that a member runs on leaving, however it leaves."}
    quiet: {<<: *flag, about: "Whether it leaves no events, history or past scene."}
    forget_after: {<<: *duration, about: "How long what a scene leaves in history counts. Default: for good."}
