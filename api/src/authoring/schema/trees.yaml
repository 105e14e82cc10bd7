appeal: &appeal
  when: {<<: *conditions, about: "It is an option only while this holds."}
  weight: {<<: *expression, about: "Its chance against options of the same rank. Default 1."}
  rank: {<<: *expression, about: "Only options of the highest rank are drawn. Default 0."}
  considerations:
    about: "Values, each mapped through a curve to a factor of the weight or an addition to the rank."
    named:
      required: [value]
      keys:
        value: {<<: *expression, about: "The number to judge."}
        affects: {enum: [weight, rank], about: "What the result changes. Default: weight."}
        range: {<<: *pair, about: "The values that stand for 0 and 1. Default [0, 1]."}
        gives: {<<: *pair, about: "The results at the curve's 0 and 1. Default [0, 1]."}
        curve:
          about: "The shape between the ends. Default: linear."
          anyOf:
            - enum: [linear, power, logistic]
            - maxProperties: 1
              keys:
                linear: {about: "A straight line."}
                power: {<<: *number, about: "The value to this power."}
                logistic:
                  about: "An S shape."
                  keys:
                    midpoint: {<<: *share, about: "Where it is steepest. Default 0.5."}
                    steepness: {<<: *number, about: "Default 10."}
                piecewise: {items: *pair, about: "Points [value, result], joined by straight lines."}
each: &each
  each: {<<: *name, about: "The name for one item."}
  in: {<<: *expression, about: "The list."}
receive: &receive
  anyOf:
    - *name
    - required: [message]
      keys:
        message: {<<: *name, about: "Its type."}
        where: {<<: *conditions, about: "Conditions on its fields and `sender`."}
        timeout: {<<: *duration, about: "How long to wait for one. Default 1h."}
options: &options {many: {anyOf: [{required: [run], keys: {<<: *appeal, run: *run}}, *tree]}}
draw: &draw
  anyOf:
    - required: [among]
      keys:
        among: {<<: *options, about: "The options."}
        cutoff: {<<: *share, about: "Drops options that weigh less than this share of the best."}
    - *options
tree:
  anyOf:
    - {items: *tree, about: "A sequence."}
    - maxProperties: 1
      keys:
        do:
          about: "Starts an action, such as say(bo, \"Hello\"), and ends with it."
          anyOf:
            - type: string
            - required: [action]
              keys:
                action: {type: string, about: "The action and its arguments."}
                duration: {<<: *duration, about: "How long the service takes to play it this time."}
                into: {type: string, about: "The variable or attribute that takes the report's `result`."}
                otherwise: {<<: *expression, about: "The value for `into` when no result comes."}
        check: {<<: *conditions, about: "Succeeds if the condition holds."}
        set: {<<: *statements, about: "Runs statements, all or none."}
        let: {named: *expression, about: "Declares variables for the steps that follow."}
        find:
          about: "Binds the best item that fits for the steps that follow, or fails."
          required: [each, in]
          keys:
            <<: *each
            where: {<<: *conditions, about: "What the item must meet."}
            score: {<<: *expression, about: "The highest wins."}
        wait: {many: *duration, about: "Waits for a duration, or a random time between two."}
        wait_until:
          about: "Succeeds once the condition holds."
          anyOf:
            - *conditions
            - required: [condition]
              keys:
                condition: {<<: *conditions, about: "What to wait for."}
                timeout: {<<: *duration, about: "It fails after this long. Default 1h."}
        send:
          about: "Puts a message in an inbox."
          required: [message, to]
          keys:
            message: {<<: *name, about: "Its type."}
            to: {<<: *expression, about: "An entity, or a list of them."}
            with: {named: *expression, about: "An expression for each field."}
        receive: {<<: *receive, about: "Takes a message from the inbox, and binds its fields and `sender`."}
        use:
          about: "Asks a place or object for an offer, and runs its tree."
          anyOf:
            - *name
            - required: [offer]
              keys:
                offer: {<<: *name, about: "Its name."}
                at: {<<: *expression, about: "Where to ask. Default: where the NPC is."}
                within: {<<: *expression, about: "How far to look."}
                patience: {<<: *duration, about: "How long to wait if all are full."}
        subtree: {type: string, about: "Runs a tree from `trees`: name(arguments)."}
        goal: {type: string, about: "Pursues a goal from `goals`: name(arguments)."}
        barrier: {type: [string, "null"], about: "Waits until the scene's other members reach the barrier of this name."}
        sequence: {<<: *tree, about: "Runs its children in order, and fails with the first that fails."}
        fallback: {<<: *tree, about: "Tries its children in order, and succeeds with the first that succeeds."}
        reactive_sequence: {<<: *tree, about: "A sequence that keeps testing the children before the running one."}
        reactive_fallback: {<<: *tree, about: "A fallback that keeps testing the children before the running one."}
        parallel:
          about: "Runs its children at once. By default all must succeed."
          anyOf:
            - required: [run]
              keys:
                run: {<<: *tree, about: "The children."}
                succeed: {<<: *whole, about: "It succeeds when this many have."}
                fail: {<<: *whole, about: "It fails when this many have."}
            - *tree
        do_all: {<<: *tree, about: "A sequence that starts only if every step is possible."}
        do_any: {<<: *tree, about: "Runs the first child that is possible."}
        if:
          about: "Tests once, and runs one branch."
          required: [condition, then]
          keys:
            condition: {<<: *conditions, about: "The test."}
            then: {<<: *tree, about: "If it holds."}
            else: {<<: *tree, about: "If it does not. Left out, the node succeeds."}
        random: {<<: *draw, about: "Draws one child by weight."}
        choose: {<<: *draw, about: "Draws one child by utility."}
        invert: {<<: *tree, about: "Swaps the child's success and failure."}
        force_success: {<<: *tree, about: "Succeeds however the child ends."}
        force_failure: {<<: *tree, about: "Fails however the child ends."}
        retry:
          about: "Runs the child until it succeeds."
          required: [times, run]
          keys: {times: {<<: *expression, about: "The most tries."}, run: *run}
        repeat:
          about: "Runs the child again and again, until it fails."
          anyOf:
            - required: [run]
              keys:
                times: {<<: *expression, about: "It succeeds after this many laps."}
                while: {<<: *conditions, about: "It succeeds when this is false before a lap."}
                until: {<<: *conditions, about: "It succeeds when this is true after a lap."}
                run: *run
            - *tree
        for_each: {about: "Runs the child for each item of a list.", required: [each, in, run], keys: {<<: *each, run: *run}}
        timeout:
          about: "Stops the child, and fails, when the time is up."
          required: [after, run]
          keys: {after: {<<: *duration, about: "The time allowed."}, run: *run}
        cooldown:
          about: "After the child has succeeded, fails at once for a while."
          required: [for, run]
          keys: {for: {<<: *duration, about: "For how long."}, run: *run}
        uninterruptible:
          about: "An interruption waits for the child to end."
          anyOf:
            - {required: [run], keys: {at_most: {<<: *duration, about: "The longest wait. Default 10m."}, run: *run}}
            - *tree
        with_cleanup:
          about: "Once `run` has begun, `cleanup` runs however it ends."
          required: [run, cleanup]
          keys: {run: *run, cleanup: {<<: *tree, about: "The tree that tidies up."}}
        turn:
          about: "Runs the child when it is this member's turn in the scene."
          anyOf:
            - {required: [run], keys: {name: {<<: *name, about: "Turns of one name go round together."}, run: *run}}
            - *tree
