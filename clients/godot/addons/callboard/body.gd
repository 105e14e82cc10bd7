class_name CallboardBody
extends Node
## Turns one NPC's orders into signals. It moves, and reports the position of, its parent: a [Node2D] or [Node3D].
##
## An action that no handler takes is played here: a walk at the NPC's speed, and any other by waiting for its duration.

## Call [method CallboardAction.take] on it to play it yourself.
signal action_started(action: CallboardAction)
## Its new actions have been started already.
signal assigned(assignment: Dictionary)
## [member entity] has been read.
signal described
## The world has put it somewhere.
signal placed
## It has been released or removed. A body that the world made is freed next.
signal left

## Set these two only for a body that you put in a scene yourself. Its NPC is then embodied wherever it is.
@export var world: CallboardWorld
@export var npc: String
## How many times its `speed` it walks in a real second, whatever the game's time scale.
@export var pace := 1.0

var assignment: Dictionary
## With its tags, attributes and speed. Empty for the first few frames.
var entity: Dictionary
## The direction in which it walks, or in which its mark has it look.
var facing := Vector3.RIGHT
## Whether the world has made it, and will free it.
var is_spawned := false
## Where it is, in Callboard's terms. [constant Vector3.INF] until that is known.
var pos: Vector3:
	get:
		return world.space.pos_of(get_parent(), _height) if _is_placed else Vector3.INF
	set(value):
		_is_placed = value.is_finite()
		if _is_placed:
			_height = value.z
			world.space.place(get_parent(), value)

## One that has been reported stays until the world drops it, so that it is not started again.
var _actions: Dictionary[String, CallboardAction] = {}
var _walk: CallboardWalk
var _is_placed := false
var _height := 0.0


func _enter_tree() -> void:
	if world and not is_spawned:
		world.bodies.add(self)


func _exit_tree() -> void:
	if world:
		world.bodies.discard(self)


func _process(delta: float) -> void:
	if world == null or not world.is_playing() or assignment.is_empty():
		return
	if entity.is_empty():
		_describe()
		return
	var walking: CallboardAction = null
	for action in actions():
		if action.is_taken:
			continue
		if CallboardWalk.is_walk(action):
			# An NPC has one pair of legs, and the later walk goes first.
			walking = action
		elif world.time >= action.started + action.duration:
			action.succeed()
	if walking:
		if _walk == null or _walk.action != walking:
			_walk = CallboardWalk.new(self, walking)
		_walk.advance(delta)
	elif assignment.get("mark") and assignment.mark.get("face"):
		face(CallboardSpace.from_json(assignment.mark.face))


## Those that are running, oldest first.
func actions() -> Array[CallboardAction]:
	return _actions.values().filter(func(action: CallboardAction) -> bool: return not action.is_over)


func face(point: Vector3) -> void:
	if point.is_finite() and pos.is_finite() and not point.is_equal_approx(pos):
		facing = pos.direction_to(point)


## For the world.
func place(at: Vector3) -> void:
	pos = at
	_walk = null
	placed.emit()


## For the world: starts each action once, and stops it at most once.
func apply(new_assignment: Dictionary, time: float, report: Callable) -> void:
	assignment = new_assignment
	var orders: Dictionary[String, Dictionary] = {}
	for order: Dictionary in assignment.actions:
		orders[order.id] = order
	for id: String in _actions.keys():
		if not orders.has(id):
			_abandon(id)
	for id in orders:
		# A handler may have taken the NPC away.
		if assignment.is_empty():
			return
		var is_new := not _actions.has(id)
		var action: CallboardAction = _actions.get_or_add(id, CallboardAction.new(orders[id], time, report))
		action.order = orders[id]
		if orders[id].state == "cancel":
			action.request_cancel()
		elif is_new:
			action_started.emit(action)
	assigned.emit(new_assignment)


## For the world: stops every action with no report.
func reset() -> void:
	assignment = {}
	entity = {}
	_walk = null
	for id: String in _actions.keys():
		_abandon(id)


func _abandon(id: String) -> void:
	var action: CallboardAction = _actions.get(id)
	_actions.erase(id)
	if action:
		action.abandon()


func _describe() -> void:
	var found := world.entities.find(npc)
	if found.is_empty() or found.has("missing"):
		return
	entity = found
	if not _is_placed and entity.pos:
		place(CallboardSpace.from_json(entity.pos))
	described.emit()
