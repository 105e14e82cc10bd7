class_name CallboardWalk
extends RefCounted
## Plays one of the built-in walking actions, in straight lines through the points of its `way`.

## How near a body comes to a person.
const ARM_LENGTH := 1.0
## Those who go to one place spread out within it, by this much at most.
const SPREAD := 3.0
## The real seconds for which a person's position is good, if the game does not play them.
const PERSON_AGE := 0.5

var action: CallboardAction

var _body: CallboardBody
## The `way` that `_ahead` was made from.
var _way: Array = []
var _ahead: Array[Vector3] = []
var _rambles := 0


func _init(body: CallboardBody, of_action: CallboardAction) -> void:
	_body = body
	action = of_action


## Content may declare an action of its own under one of these names.
static func is_walk(candidate: CallboardAction) -> bool:
	return _subject_of(candidate) != null


static func _subject_of(of_action: CallboardAction) -> Variant:
	match of_action.name:
		"go_to":
			return of_action.args.values().front() if of_action.args else null
		"follow":
			return of_action.args.get("target")
		"flee":
			return of_action.args.get("threat")
		"wander":
			return of_action.args.get("place")
	return null


func advance(delta: float) -> void:
	var subject := _describe(_subject_of(action))
	if subject.is_empty():
		return
	var there: Vector3 = subject.pos
	if not there.is_finite():
		action.fail()
		return
	if not _body.pos.is_finite():
		_body.place(there)
	_take_way(subject.is_person)
	var stride: float = _number("speed", _body.entity.speed) * _body.pace * delta
	match action.name:
		"go_to":
			var within := _number("within", ARM_LENGTH if subject.is_person else 0.0)
			var goal := there if within > 0.0 else there + _offset(minf(subject.radius / 2.0, SPREAD))
			if _approach(goal, within, stride):
				action.succeed()
		"follow":
			_approach(there, _number("distance", ARM_LENGTH), stride)
		"flee":
			_flee(there, stride)
		"wander":
			if _approach(there + _offset(subject.radius * 0.8), 0.0, stride):
				_rambles += 1


## `{pos, radius, is_person}` of an id or a position. Empty while it is being read.
func _describe(subject: Variant) -> Dictionary:
	if subject is Array:
		return {"pos": CallboardSpace.from_json(subject), "radius": 0.0, "is_person": false}
	var world := _body.world
	var pos := world.bodies.locate(str(subject))
	if pos.is_finite():
		return {"pos": pos, "radius": 0.0, "is_person": true}
	var entity := world.entities.find(str(subject))
	var is_person: bool = entity.get("kind") in ["npc", "player"]
	if is_person:
		entity = world.entities.find(str(subject), PERSON_AGE)
	if entity.is_empty():
		return {}
	pos = CallboardSpace.from_json(entity.get("pos"))
	return {"pos": pos, "radius": entity.get("radius", 0.0), "is_person": is_person}


func _number(key: String, otherwise: float) -> float:
	var value: Variant = action.args.get(key)
	return value if value is float and value > 0.0 else otherwise


## The same for one NPC every time, and different from its neighbour's.
func _offset(radius: float) -> Vector3:
	var dice := RandomNumberGenerator.new()
	dice.seed = hash([_body.npc, _rambles])
	return Vector3.RIGHT.rotated(Vector3.BACK, dice.randf() * TAU) * radius * sqrt(dice.randf())


func _take_way(ends_at_person: bool) -> void:
	var way: Array = action.order.get("way") if action.order.get("way") else []
	if way == _way:
		return
	_way = way
	_ahead.assign(way.map(CallboardSpace.from_json))
	if ends_at_person or action.name == "go_to":
		_ahead.pop_back()


## Returns whether it is within that distance of the goal.
func _approach(goal: Vector3, within: float, stride: float) -> bool:
	stride = _walk_way(stride)
	if not _ahead.is_empty():
		return false
	var gap := _body.pos.distance_to(goal) - within
	if gap > 0.0:
		_move_towards(goal, minf(stride, gap))
	return gap <= stride


func _flee(threat: Vector3, stride: float) -> void:
	if _body.pos.distance_to(threat) >= _number("distance", 0.0):
		action.succeed()
		return
	stride = _walk_way(stride)
	var away := threat.direction_to(_body.pos)
	_move_towards(_body.pos + (away if away else _body.facing) * stride, stride)


## Gives what is left of the stride.
func _walk_way(stride: float) -> float:
	while not _ahead.is_empty():
		var gap := _body.pos.distance_to(_ahead[0])
		_move_towards(_ahead[0], stride)
		if gap > stride:
			return 0.0
		stride -= gap
		_ahead.pop_front()
	return stride


func _move_towards(point: Vector3, stride: float) -> void:
	_body.face(point)
	_body.pos = _body.pos.move_toward(point, stride)
