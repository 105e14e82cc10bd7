granted_by: &granted_by {<<: *names, about: "Tags. An NPC with any of them has this without listing it."}
action: &action
  keys:
    params: {<<: *params, about: "Its parameters: names, or a map from names to types."}
    duration: {<<: *duration, about: "How long the service takes to play it. Default 1s."}
    timeout: {<<: *duration, about: "How long the game may go without reporting. Default: its duration plus 10m."}
message: &message
  keys:
    fields: {<<: *params, about: "Names and types."}
    capacity: {<<: *whole, about: "How many of these one inbox holds. Default 1,000."}
    when_full: {enum: [drop_oldest, refuse], about: "What becomes of one more. Default: drop_oldest."}
    expires: {<<: *duration, about: "How long one waits to be received. Default 1h."}
named_tree: &named_tree
  required: [run]
  keys: {params: {<<: *params, about: "Names of entities, or a map from names to types."}, run: *run}
task: &task
  required: [run]
  keys:
    <<: [*appeal, *each]
    run: *run
    inertia: {<<: *number, about: "Multiplies its weight while it is the present or latest task. Default 1."}
    reconsider: {<<: *duration, about: "How often it is weighed again while it runs. Default: never."}
    resume: {type: [boolean, string, number], about: "Whether, or for how long, it goes on from where it was interrupted."}
free_time: &free_time
  tasks: {<<: *names, about: "The tasks to choose among."}
  when: {<<: *conditions, about: "It counts only while this holds."}
  place: {<<: *name, about: "Where each task begins: an id, or an expression such as self.home."}
  interruptible: {type: [boolean, integer], about: "Whether a scene may take the NPC, or the lowest priority that may."}
  cutoff: {<<: *share, about: "Drops tasks that weigh less than this share of the best."}
schedule: &schedule
  keys:
    entries:
      about: "What to do at which times."
      many:
        required: [from, to]
        keys:
          <<: *free_time
          from: {<<: *clock, about: "Inclusive."}
          to: {<<: *clock, about: "Exclusive, up to 24:00. If it is not later, the entry runs into the next day."}
          days: {<<: *names, examples: [[mon, tue, wed, thu, fri, sat, sun]], about: "The days that it starts on. Default: all."}
    free_time: {keys: *free_time, about: "Counts only while no entry of any schedule is active."}
    priority: {<<: *whole, about: "Of the schedules with an active entry, only the highest count. Default 0."}
    when: {<<: *conditions, about: "It is followed only while this holds."}
    granted_by: *granted_by
    "on":
      about: "It is off until this event."
      required: [event]
      keys:
        event: {<<: *name, about: "What switches it on."}
        for: {<<: *duration, about: "How long it stays on."}
        until: {<<: *name, about: "The event that switches it off."}
        who: {<<: *name, about: "The event's argument that names the NPCs who follow it."}
    needs: {named: {named: *number}, about: "By attribute, its value at times of day, for an NPC at low detail."}
brain: &brain
  required: [run]
  keys:
    run: *run
    priority: {<<: *whole, about: "Above 50, it takes the NPC out of scenes. Default 10."}
    when: {<<: *conditions, about: "It wants to run only while this holds."}
    "on": {<<: *receive, about: "Each such message starts it once."}
    granted_by: *granted_by
object_type: &object_type
  keys:
    offers:
      about: "What NPCs can ask for with `use`. A list gives variants, and the first that is open serves."
      named:
        many:
          required: [run]
          keys:
            run: {<<: *tree, about: "The user's tree, in which `object` is this place or thing."}
            when: {<<: *conditions, about: "To whom it is open."}
            capacity: {<<: *whole, about: "How many may use this variant at once."}
            walk: {<<: *flag, about: "Whether the user first walks to the object. Default true."}
    capacity: {<<: *whole, about: "How many may use one such object at once."}
    on_enter: {<<: *tree, about: "A tree that takes no time, run when a user comes."}
    on_leave: {<<: *tree, about: "A tree that takes no time, run when a user goes."}
    brain: {<<: *tree, about: "A tree that the object itself runs, again and again."}
network: &network
  keys:
    waypoints: {named: *pos, about: "Positions by name."}
    edges:
      about: "Roads as lists of waypoints, or single edges."
      items:
        anyOf:
          - {items: *name, minItems: 2}
          - required: [from, to]
            keys:
              from: {<<: *name, about: "A waypoint."}
              to: {<<: *name, about: "A waypoint."}
              door: {<<: *name, about: "An entity whose type offers `pass`."}
              one_way: {<<: *flag, about: "Whether it leads only from `from` to `to`."}
              length: {<<: *number, about: "What it counts as, if that is more than its distance."}
