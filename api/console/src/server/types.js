// The API's replies, as far as the console reads them. /openapi.json describes them whole.

/**
 * @typedef {{status: number, code: string, detail: string, diagnostics?: Diagnostic[]}} Problem
 * @typedef {"designer" | "game" | "director" | "read-only"} Scope
 * @typedef {{name: string | null, scopes: Scope[]}} Grant
 * @typedef {{time: number, rate: number, paused: boolean}} Clock
 * @typedef {Record<string, string[]>} Roles
 * @typedef {"npc" | "player" | "place" | "object" | "fact"} Kind
 * @typedef {"idle" | "schedule" | "scene" | "brain" | "held" | "dormant"} Source
 * @typedef {{from: string, type: string, to: string, weight?: number}} Link
 * @typedef {{cursor: number, time: number, kind: string} & Record<string, any>} GameEvent
 * @typedef {{id: string, kind: Kind, pos?: number[], radius?: number, source?: Source, scene?: string}} MapEntity
 * @typedef {{time: number, entities: MapEntity[], scenes: Scene[]}} MapReply
 */

/**
 * @typedef {object} Entity
 * @property {string} id
 * @property {Kind} kind
 * @property {string[]} tags
 * @property {number[] | null} pos
 * @property {Record<string, unknown>} attrs
 * @property {string} [type]
 * @property {boolean} embodied
 */

/**
 * @typedef {object} Scene
 * @property {string} id
 * @property {string} situation
 * @property {string | null} phase
 * @property {Roles} roles
 * @property {Record<string, unknown>} variables
 * @property {string | null} place
 * @property {number} started
 * @property {number | null} ended
 * @property {"completed" | "aborted" | null} outcome
 * @property {string | null} ending
 * @property {string | null} reason
 * @property {string | null} detail
 */

/**
 * @typedef {object} Diagnostic
 * @property {string} code
 * @property {"error" | "warning"} severity
 * @property {string} message
 * @property {string} path
 * @property {number | null} line
 * @property {number | null} column
 * @property {number | null} length
 * @property {string | null} hint
 */

/**
 * @typedef {{path: string, text: string}} Condition
 * @typedef {{path: string, line: number, column: number, length: number | null}} ConditionPlace
 * @typedef {{roles: Roles, score: number}} Cast
 * @typedef {{message: string, changes: object[], cast: Cast}} Repair
 * @typedef {{reason: string, message: string, entity: string | null, scene: string | null, until: number | null}} Blocker
 * @typedef {{diagnostics: Diagnostic[], conditions: ConditionPlace[], auto: boolean, preview: Preview}} Trial
 */

/**
 * @typedef {object} Funnel
 * @property {string} role
 * @property {number} needs
 * @property {number | null} candidates
 * @property {(Condition & {left: number | null})[]} steps
 * @property {number | null} available
 */

/**
 * @typedef {object} WhyNot
 * @property {Preview["status"]} status
 * @property {string} summary
 * @property {Condition[]} conflict
 * @property {boolean} minimal
 * @property {Funnel[]} funnel
 * @property {(Cast & {fails: Condition[]}) | null} nearest_miss
 * @property {Repair[]} repairs
 * @property {Blocker[]} blockers
 * @property {boolean} blockers_complete
 */

/**
 * @typedef {object} Preview
 * @property {"cast" | "impossible" | "blocked" | "out_of_budget"} status
 * @property {Cast[]} casts
 * @property {boolean} complete
 * @property {WhyNot | null} why_not
 * @property {{engine: string, steps: {role: string, index: Condition | null}[]}} plan
 * @property {number} work
 */

/**
 * @typedef {{name: string, args: Record<string, unknown>, state: "run" | "cancel"}} Action
 * @typedef {Record<"scene" | "situation" | "role" | "task" | "brain", string | null> & {source: Source, actions: Action[]}} Assignment
 * @typedef {{kind: string, text: string | null, active: boolean, variables?: object, children: TreeNode[]}} TreeNode
 * @typedef {{source: Source, name: string, role: string | null, overlay: boolean, stopping: boolean, tree: TreeNode}} Layer
 * @typedef {{name: string, priority: number, when: string | null, holds: boolean, running: boolean}} SubBrain
 * @typedef {{name: string, value: string, input: number, output: number, affects: string, points: number[][]}} Consideration
 * @typedef {{about: string, source: string | null, time: number, confidence: number, pos: number[] | null}} Belief
 * @typedef {{message: string, sender: string | null, sent: number, fields: object}} Message
 */

/**
 * @typedef {object} Entry
 * @property {string} schedule
 * @property {number} priority
 * @property {number} from
 * @property {number} to
 * @property {string[]} days
 * @property {boolean} free_time
 * @property {string[]} tasks
 * @property {string | null} place
 * @property {boolean | number} interruptible
 * @property {boolean} switched_on
 * @property {boolean} counts
 */

/**
 * @typedef {object} TaskOption
 * @property {string} task
 * @property {unknown} target
 * @property {string | null} when
 * @property {boolean} allowed
 * @property {number | null} resting_until
 * @property {number} rank
 * @property {number} weight
 * @property {number} chance
 * @property {boolean} running
 * @property {Consideration[]} considerations
 */

/**
 * @typedef {object} Mind
 * @property {Assignment} assignment
 * @property {Layer[]} layers
 * @property {SubBrain[]} sub_brains
 * @property {Entry[]} schedule
 * @property {TaskOption[]} options
 * @property {Message[]} inbox
 * @property {Belief[]} beliefs
 * @property {{time: number, tree: string, node: string, reason: string} | null} last_failure
 */

/**
 * @typedef {{atoms: string[], desire: number, value: number, values: Record<string, number>, choice: string, ending: string | null}} PlotState
 * @typedef {{to: number, probability: number}} PlotLead
 * @typedef {{from: number, rule: string, by: string, effort: number, rate: number, chosen: boolean, outcomes: PlotLead[]}} PlotEdge
 * @typedef {{states: PlotState[], edges: PlotEdge[], plan: number[], settled: boolean}} PlotGraph
 */

/**
 * @typedef {object} Plot
 * @property {string} name
 * @property {string} status
 * @property {Record<string, unknown> | null} args
 * @property {string | null} ending
 * @property {string | null} refusal
 * @property {{rule: string, ticket: string | null, scene: string | null} | null} step
 * @property {{rule: string, until: number}[]} set_aside
 * @property {PlotGraph | null} graph
 */

export {};
