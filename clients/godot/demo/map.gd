extends Node2D
## The roads, places, things and walls, as the world has them.

const Figure := preload("figure.gd")
const Walls := preload("walls.gd")
const ROAD := Color(0.72, 0.64, 0.48)
const WALL := Color(0.33, 0.29, 0.27)
const WOOD := Color(0.5, 0.33, 0.18)
const FLOOR := Color(0.7, 0.56, 0.4)
const FLOORS: Dictionary[String, Color] = {
	"market": Color(0.7, 0.67, 0.6),
	"field": Color(0.75, 0.68, 0.3),
	"secluded": Color(0.3, 0.47, 0.3),
	"graveyard": Color(0.4, 0.47, 0.4),
	"stall": Color(0.78, 0.45, 0.38),
	"church": Color(0.68, 0.68, 0.72),
	"gate": Color(0.55, 0.53, 0.5),
}
## Larger places are districts, which are not drawn.
const LARGEST := 40.0

## The places and objects that have a position, by id, largest first.
var things: Dictionary[String, Dictionary] = {}
var walls := Walls.new([])

var _space: CallboardSpace
var _roads: Array[PackedVector2Array] = []


func read(world: CallboardWorld) -> void:
	_space = world.space
	var ground := (await world.request("get_ground")).json
	var found: Array = []
	for kind: String in ["place", "object"]:
		found += (await world.request("list_entities", {"kind": kind})).json.get("entities", [])
	found.sort_custom(func(a: Dictionary, b: Dictionary) -> bool: return a.radius > b.radius)
	things.clear()
	for thing: Dictionary in found:
		if thing.pos and thing.radius <= LARGEST:
			things[thing.id] = thing
	_roads.clear()
	for road: Array in ground.get("roads", []):
		_roads.append(road.map(point))
	walls = Walls.new(ground.get("walls", []))
	world.find_way = walls.find_way
	queue_redraw()


func point(pos: Array) -> Vector2:
	return _space.to_2d(CallboardSpace.from_json(pos))


func is_wall(at: Vector2) -> bool:
	return walls.cover(at / _space.pixels_per_unit)


func _draw() -> void:
	if _space == null:
		return
	for road in _roads:
		draw_polyline(road, ROAD, 3.0 * _space.pixels_per_unit)
	for thing: Dictionary in things.values():
		if thing.kind == "place":
			_draw_place(thing)
		else:
			_draw_object(thing)
	draw_set_transform(Vector2.ZERO, 0.0, Vector2.ONE * _space.pixels_per_unit)
	for wall in walls.rectangles:
		draw_rect(wall, WALL)


func _draw_place(place: Dictionary) -> void:
	var known: Array = place.tags.filter(func(tag: String) -> bool: return tag in FLOORS)
	var colour: Color = FLOORS[known[0]] if known else FLOOR
	var radius: float = place.radius * _space.pixels_per_unit
	draw_circle(point(place.pos), radius, colour, true, -1.0, true)
	draw_circle(point(place.pos), radius, colour.darkened(0.2), false, 2.0, true)
	Figure.label(self, point(place.pos) - Vector2(0, radius * 0.8), place.id.capitalize(), 16, Color(1, 1, 1, 0.6))


func _draw_object(object: Dictionary) -> void:
	var at := point(object.pos)
	if "table" in object.tags:
		draw_circle(at, 22.0, WOOD, true, -1.0, true)
	elif "well" in object.tags:
		draw_circle(at, 24.0, WALL, true, -1.0, true)
		draw_circle(at, 17.0, Color(0.3, 0.5, 0.75), true, -1.0, true)
	elif "item" in object.tags:
		draw_rect(Rect2(at + Vector2(hash(object.id) % 50 - 30, 18), Vector2(11, 11)), Color(0.98, 0.83, 0.3))
	else:
		draw_circle(at, 7.0, WOOD.lightened(0.15), true, -1.0, true)
