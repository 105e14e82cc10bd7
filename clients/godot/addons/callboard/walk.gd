class_name CallboardWalk
extends RefCounted
## Plays one of the built-in walking actions, along its `way` or the one that the game finds.

## How near a body comes to a person.
const ARM_LENGTH := 1.0
## Those who go to one place spread out within it, by this much at most.
const SPREAD := 3.0
## The real seconds for which a person's position is good, if the game does not play them.
const PERSON_AGE := 0.5
## The way is found again once its goal has moved this far.
const SLACK := 1.5
## Around a place that has no radius.
const WANDER_RADIUS := 5.0
## The directions that one who flees tries, in eighths of a turn from straight away.
const ESCAPES: Array[int] = [0, 1, -1, 2, -2, 3, -3]

var action: CallboardAction

var _body: CallboardBody
## The points before the goal, and the goal that they lead to.
var _ahead: Array[Vector3] = []
var _goal := Vector3.INF
var _has_way := true
var _spread := 0.0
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
	var stride: float = _number("speed", _body.entity.speed) * _body.pace * delta
	match action.name:
		"go_to":
			var within := _number("within", ARM_LENGTH if subject.is_person else 0.0)
			if not _goal.is_finite():
				_spread = 0.0 if within > 0.0 else minf(subject.radius / 2.0, SPREAD)
				_spread = _spread if _is_straight(there, there + _offset(_spread)) else 0.0
				_take_way(there, subject.is_person)
			if _approach(there + _offset(_spread), within, stride):
				action.succeed()
			elif not _has_way:
				action.fail()
		"follow":
			_follow(there, stride)
		"flee":
			_flee(there, stride)
		"wander":
			var radius: float = subject.radius * 0.8 if subject.radius > 0.0 else WANDER_RADIUS
			if _approach(there + _offset(radius), 0.0, stride) or not _has_way:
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


## Takes the service's way, up to where it comes within `_spread` of the target.
func _take_way(target: Vector3, is_person: bool) -> void:
	var way: Array = action.order.get("way", []).map(CallboardSpace.from_json)
	if way.is_empty():
		return
	# After a load it may be half way along.
	for index in range(way.size() - 1, 0, -1):
		if Geometry3D.get_closest_point_to_segment(_body.pos, way[index - 1], way[index]).distance_to(_body.pos) < 0.01:
			way = way.slice(index)
			break
	_ahead.assign(way)
	_goal = way.back() if is_person else target + _offset(_spread)
	if is_person or target.is_equal_approx(way.back()):
		_ahead.pop_back()
		if _spread > 0.0:
			_ahead.append(target.move_toward(_body.pos if _ahead.is_empty() else _ahead.back(), _spread))


func _is_straight(from: Vector3, to: Vector3) -> bool:
	return not _body.world.find_way.is_valid() or _body.world.find_way.call(from, to).size() == 1


func _plan(goal: Vector3) -> void:
	_goal = goal
	if _body.world.find_way.is_valid():
		_ahead.assign(_body.world.find_way.call(_body.pos, goal))
		_has_way = not _ahead.is_empty()
		_ahead.pop_back()


## Returns whether it is within that distance of the goal.
func _approach(goal: Vector3, within: float, stride: float) -> bool:
	if not _goal.is_finite() or goal.distance_to(_goal) > SLACK:
		_plan(goal)
	while not _ahead.is_empty() and _ahead.back().distance_to(goal) < within:
		_ahead.pop_back()
	while not _ahead.is_empty():
		var leg := _body.pos.distance_to(_ahead[0])
		_move_towards(_ahead[0], stride)
		if leg > stride:
			return false
		stride -= leg
		_ahead.pop_front()
	var gap := _body.pos.distance_to(goal) - within
	if gap > 0.0 and _has_way:
		_move_towards(goal, minf(stride, gap))
	return gap <= (stride if _has_way else 0.0)


## With `beside` it keeps a place in a formation, if its leader has a body and no wall is in the way.
func _follow(there: Vector3, stride: float) -> void:
	var distance := _number("distance", ARM_LENGTH)
	var leader := _body.world.bodies.find(str(action.args.target))
	if leader and action.args.get("beside") is float:
		var side: Vector3 = Vector3.BACK.cross(leader.facing) * action.args.beside
		var place := there - leader.facing * distance + side
		if _is_straight(there, place):
			_approach(place, 0.0, stride)
			return
	_approach(there, distance, stride)


func _flee(threat: Vector3, stride: float) -> void:
	var distance := _number("distance", 0.0)
	if _body.pos.distance_to(threat) >= distance:
		action.succeed()
		return
	if not _goal.is_finite() or _goal.distance_to(threat) <= distance:
		var away := threat.direction_to(_body.pos) if threat != _body.pos else _body.facing
		for eighths in ESCAPES:
			_plan(threat + away.rotated(Vector3.BACK, eighths * TAU / 8.0) * (distance + 2.0 * SLACK))
			if _has_way:
				break
	if not _has_way:
		action.fail()
		return
	_approach(_goal, 0.0, stride)


func _move_towards(point: Vector3, stride: float) -> void:
	_body.face(point)
	_body.pos = _body.pos.move_toward(point, stride)
