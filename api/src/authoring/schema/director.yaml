entity_params: &entity_params {<<: *params, about: "Names of entities that its expressions may use."}
cue: &cue
  event: {<<: *names, about: "Emitted events' names, or kinds of event."}
  with: {named: *names, about: "For an argument, the values that are allowed."}
  bind: {named: *name, about: "For a parameter, the argument that it takes, and must equal afterwards."}
  if: *if
cues: &cues {many: {anyOf: [*name, {required: [event], keys: *cue}]}}
watch: &watch
  keys:
    roles: {named: {keys: *role_pattern}, about: "The pattern's roles."}
    where: *where
    score: {<<: *expression, about: "The score of a match."}
    each: {<<: *flag, about: "Whether every match that comes or goes is an event."}
    every: {<<: *duration, about: "It is tested only at multiples of this."}
    on_true: {<<: *statements, about: "Statements that run when it comes to have a match."}
    on_false: {<<: *statements, about: "Statements that run when it no longer has one."}
story: &story
  required: [steps]
  keys:
    params: *entity_params
    steps:
      about: "Event patterns, in order."
      many: {required: [event], keys: {<<: *cue, unless: {<<: *cues, about: "Events that must not come since the step before."}}}
    within: {<<: *duration, about: "The longest time from the first step to the last."}
    effects: *effects
atom: &atom
  params: *entity_params
  follows: {<<: *expression, about: "A condition or a number by which the world decides it."}
  start: {type: [integer, boolean], about: "How many there are at first. Default 0."}
  max: {<<: *whole, about: "The most that a state holds. Default 1."}
premise: &premise
  for: {named: *expression, about: "Lists of entities by name: one for each combination."}
  if: {<<: *conditions, about: "Conditions without which it does not exist."}
  needs: {<<: *names, about: "Atoms that must be held."}
  unless: {<<: *names, about: "Atoms that must not be held."}
exchange: &exchange
  takes: {<<: *names, about: "Atoms that are needed and used up."}
  gives: {<<: *names, about: "Atoms that are added."}
rule_outcome: &rule_outcome
  <<: *exchange
  weight: {<<: *expression, about: "How likely it is. Default 1."}
  if: {<<: *conditions, about: "Tested afterwards, to tell whether this is what happened."}
rule: &rule
  <<: [*premise, *exchange]
  by: {<<: *name, about: "Whose rule it is: self, chance or one of `actors`. Default: self."}
  effort: {<<: *expression, about: "What it costs. Default 0."}
  rate: {<<: *expression, about: "How fast it is against others. Default 1."}
desire: &desire
  <<: *premise
  desire: {anyOf: [*expression, {named: *expression}], about: "What it is worth to the planner, or to each actor."}
model: &model
  params: *entity_params
  desires: {named: {required: [desire], keys: *desire}, about: "What states are worth along the way."}
  actors: {<<: *names, about: "Others who choose for their own good."}
  retry: {<<: *duration, about: "How long a rule that has failed is planned without. Default 1h."}
plot: &plot
  required: [atoms, rules, endings]
  keys:
    <<: *model
    start: {enum: [auto, manual], about: "Whether it begins without a request. Default: auto."}
    args: {named: *name, about: "An id for each of `params`."}
    when: {<<: *conditions, about: "What it waits for before it begins."}
    atoms:
      about: "What a state is made of."
      named:
        anyOf:
          - *expression
          - keys:
              <<: *atom
              gained: {<<: *cues, about: "Events that add one."}
              lost: {<<: *cues, about: "Events that take one away."}
    rules:
      about: "What can be done, and what can happen."
      named:
        keys:
          <<: *rule
          outcomes:
            about: "One of these happens as well."
            many: {keys: {<<: *rule_outcome, ending: {<<: *name, about: "The scene's named outcome that means this one."}}}
          request:
            about: "The situation to ask for."
            anyOf:
              - *name
              - required: [situation]
                keys:
                  situation: {<<: *name, about: "Its name."}
                  pin: {named: *expression, about: "For each role, an entity or a list of them."}
                  priority: {<<: *whole, about: "Default: the situation's."}
                  after: {<<: *duration, about: "The wait before the first try."}
          effects: {<<: *statements, about: "Statements that run when the scene has completed, or at once without one."}
          within: {<<: *duration, about: "How long to wait for the cast, or for the state to change. Default 1h."}
    endings: {named: {required: [desire], keys: {<<: *desire, effects: *effects}}, about: "States in which it ends."}
goal: &goal
  required: [atoms, rules, endings]
  keys:
    <<: *model
    timeout: {<<: *duration, about: "It fails if it still has a step to choose after this long. Default 1h."}
    atoms: {named: {anyOf: [*expression, {keys: *atom}]}, about: "What a state is made of."}
    rules:
      about: "What the NPC can do, and what can happen."
      named: {keys: {<<: *rule, run: *run, outcomes: {many: {keys: *rule_outcome}, about: "One of these happens as well."}}}
    endings: {named: {required: [desire], keys: *desire}, about: "States in which it ends."}
