name: &name {type: [string, number, boolean]}
names: &names {many: *name}
number: &number {type: number}
whole: &whole {type: integer}
share: &share {type: number, minimum: 0, maximum: 1}
flag: &flag {type: boolean}
duration: &duration {type: [string, number], examples: [10s, 5m, 2h, 1d]}
clock: &clock {type: string, pattern: '^\d\d?:\d\d(:\d\d)?$', examples: ["08:00"]}
pos: &pos {items: *number, minItems: 2, maxItems: 3}
pair: &pair {items: *duration, minItems: 2, maxItems: 2}
count: &count {anyOf: [*whole, {items: *whole, minItems: 2, maxItems: 2}]}
# Unquoted, `[a, b]` is a list to YAML, and `for x in xs: y` a map.
expression: &expression {type: [string, number, boolean, array]}
conditions: &conditions {many: {type: [string, boolean]}}
statements: &statements {many: {type: [string, object]}}
value_type: &value_type {enum: [number, text, bool, entity, numbers, texts, bools, entities]}
params: &params {anyOf: [*names, {named: *value_type}]}
subtree: &tree {ref: tree}
run: &run {<<: *tree, about: "The tree to run."}
