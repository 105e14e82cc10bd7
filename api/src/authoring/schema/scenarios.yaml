pattern: &pattern {type: [string, object]}
expectations:
  many:
    anyOf:
      - type: [string, boolean]
      - keys:
          scene: {<<: *pattern, about: "A running scene fits this situation's name, or this pattern."}
          no_scene: {<<: *pattern, about: "No running scene fits."}
          event: {<<: *pattern, about: "An event fits this name, or this pattern."}
          no_event: {<<: *pattern, about: "No event fits."}
          doing: {type: object, about: "For each NPC, exactly its open actions."}
          assignment: {type: object, about: "A pattern for the assignment of `npc`."}
          cast: {type: object, about: "A preview of `situation`, and a pattern for its reply."}
steps:
  items:
    anyOf:
      - enum: [clear_events]
      - maxProperties: 1
        keys:
          advance: {<<: *duration, about: "Plays for a duration, or until a time of day."}
          skip: {<<: *duration, about: "The same, with the service playing embodied NPCs too."}
          wait_for: {ref: expectations, about: "Plays until these hold, for up to 1h or `within`."}
          expect: {ref: expectations, about: "These must hold now."}
          update: {many: {type: object}, about: "Sets parts of an entity: {id, attrs, pos, add_tags, held, ...}."}
          put: {many: {ref: entity}, about: "Creates or replaces an entity."}
          remove: {<<: *names, about: "Removes entities."}
          link: {many: {type: object}, about: "Makes a link: {from, type, to, weight}."}
          unlink: {many: {type: object}, about: "Removes a link: {from, type, to}."}
          changes: {many: {type: object}, about: "Any changes that a step takes."}
          set: {<<: *statements, about: "Runs statements, all or none."}
          report: {many: *pattern, about: "Reports on an NPC's open actions: {npc, action, status, result}."}
          start: {<<: *pattern, about: "Starts a scene: a situation's name, or {situation, pin}."}
          remember: {named: *expression, about: "Keeps values under names."}
          content: {ref: content, about: "Posts content."}
          save: {<<: *name, about: "Saves the world under this name."}
          load: {<<: *name, about: "Loads the save of this name."}
          call: {type: string, about: "Makes any request, by its operationId."}
          repeat: {<<: *whole, about: "Takes `steps` so many times."}
          clear_events: {about: "Later expectations see only later events."}
      - required: [wait_for]
        keys:
          wait_for: {ref: expectations, about: "Plays until these hold."}
          within: {<<: *duration, about: "It fails after this long. Default 1h."}
      - required: [call]
        keys:
          call: {type: string, about: "Makes any request, by its operationId."}
          with: {type: object, about: "Its body and parameters."}
          reply: {about: "A pattern for its reply."}
          refused: {type: string, about: "The problem code that is expected."}
      - required: [repeat, steps]
        keys:
          repeat: {<<: *whole, about: "How many times."}
          steps: {ref: steps, about: "The steps to repeat."}
setup: &setup
  at: {<<: *duration, about: "The clock when the world is made: a time on day 0, or a duration."}
  seeds: {many: *whole, about: "A number of seeds, or a list. It must pass on each."}
  only: {<<: *names, about: "The situations that start by themselves."}
  empty: {<<: *flag, about: "Whether the content's entities and links are left out."}
  given: {ref: content, about: "Content that is put on top."}
  always: {ref: expectations, about: "What must hold at every instant."}
suite:
  required: [scenarios]
  keys:
    <<: *setup
    content: {<<: *names, about: "The content's paths, relative to this file."}
    scenarios:
      about: "By title."
      named: {required: [steps], keys: {<<: *setup, steps: {ref: steps, about: "What happens, and what is expected."}}}
