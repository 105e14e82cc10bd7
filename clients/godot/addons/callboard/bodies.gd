class_name CallboardBodies
extends RefCounted
## The bodies that a game has: made as NPCs enter, moved where the world says, and freed as they leave.

signal entered(body: CallboardBody)

var _world: CallboardWorld
var _report: Callable
var _by_npc: Dictionary[String, CallboardBody] = {}
## Where the world has each body and the focus.
var _agreed: Dictionary[String, Vector3] = {}


func _init(world: CallboardWorld, report: Callable) -> void:
	_world = world
	_report = report


## Null if the NPC has no body here.
func find(npc: String) -> CallboardBody:
	return _by_npc.get(npc)


func all() -> Array[CallboardBody]:
	return _by_npc.values()


## Where a body or the focus is. [constant Vector3.INF] for anyone else.
func locate(id: String) -> Vector3:
	if _by_npc.has(id):
		return _by_npc[id].pos
	var is_focus := id == _world.focus_id and is_instance_valid(_world.focus)
	return _world.space.pos_of(_world.focus) if is_focus else Vector3.INF


## For a body that the game has put in a scene.
func add(body: CallboardBody) -> void:
	var earlier := find(body.npc)
	var assignment := earlier.assignment if earlier else {}
	release(body.npc)
	_by_npc[body.npc] = body
	_world.change({"kind": "update", "id": body.npc, "embodied": true})
	if assignment:
		# The world will not send it again.
		body.apply.call_deferred(assignment, _world.time, _report)


## For a body that leaves the tree.
func discard(body: CallboardBody) -> void:
	if find(body.npc) == body:
		_by_npc.erase(body.npc)
		body.reset()
		if not body.is_spawned:
			_world.change({"kind": "update", "id": body.npc, "embodied": false})


func release(npc: String) -> void:
	var body := find(npc)
	_agreed.erase(npc)
	_world.entities.forget(npc)
	if body == null:
		return
	body.reset()
	if body.is_spawned:
		_by_npc.erase(npc)
	else:
		body.pos = Vector3.INF
	body.left.emit()
	if body.is_spawned:
		(body.owner if body.owner else body.get_parent()).queue_free()


## An update for each that is not where the world has it.
func moves() -> Array[Dictionary]:
	var updates: Array[Dictionary] = []
	for id: String in _by_npc.keys() + ([_world.focus_id] if _world.focus_id else []):
		var pos := locate(id)
		if pos.is_finite() and pos != _agreed.get(id, Vector3.INF):
			updates.append({"kind": "update", "id": id, "pos": CallboardSpace.to_json(pos)})
	return updates


## Takes in a step's reply. `sent` are the step's moves, and `leaving` those whom the game has taken away since.
func apply(reply: Dictionary, sent: Array[Dictionary], leaving: Array) -> void:
	for update in sent:
		if _by_npc.has(update.id) or update.id == _world.focus_id:
			_agreed[update.id] = CallboardSpace.from_json(update.pos)
	for npc: String in reply.left:
		release(npc)
	for entry: Dictionary in reply.entered:
		if entry.npc not in leaving:
			_place(entry.npc, CallboardSpace.from_json(entry.pos))
	for assignment: Dictionary in reply.assignments:
		# The world does not say where one is whom the game itself has embodied.
		if assignment.npc not in leaving and not _by_npc.has(assignment.npc):
			_place(assignment.npc, Vector3.INF)
		if assignment.npc not in leaving and _by_npc.has(assignment.npc):
			_by_npc[assignment.npc].apply(assignment, reply.time, _report)


## Before a reply that lists every body: all actions stop, and those that it lacks leave.
func start_over(listed: Array) -> void:
	_agreed.clear()
	var staying := listed.map(func(entry: Dictionary) -> String: return entry.npc)
	for body in all():
		body.reset()
		if body.is_spawned and body.npc not in staying:
			release(body.npc)
		elif not body.is_spawned:
			body.pos = Vector3.INF
			_world.change({"kind": "update", "id": body.npc, "embodied": true})


func _place(npc: String, pos: Vector3) -> void:
	var is_new := not _by_npc.has(npc)
	var body := _spawn(npc) if is_new else _by_npc[npc]
	body.place(pos)
	_agreed[npc] = body.pos
	if is_new:
		entered.emit(body)


func _spawn(npc: String) -> CallboardBody:
	var root := _world.body_scene.instantiate() if _world.body_scene else Node2D.new()
	var body: CallboardBody = null
	for node in root.find_children("*", "", true, false):
		if node is CallboardBody:
			body = node
	if body == null:
		body = CallboardBody.new()
		root.add_child(body)
	body.is_spawned = true
	body.world = _world
	body.npc = npc
	_by_npc[npc] = body
	_world.entities.forget(npc)
	(_world.body_parent if _world.body_parent else _world).add_child(root)
	return body
