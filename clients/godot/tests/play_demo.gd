extends "suite.gd"
## A player at the demo's keys. Run it with `--fixed-fps 10`. With `--picture=PATH` it also saves the brawl's screen.

const Flags := preload("../demo/flags.gd")
const Village := preload("../demo/village.gd")
const HOUR := 3600.0

var village: Village
var world: CallboardWorld
## What was seen on the screen, by situation: who stood on a mark, and which lines were said.
var on_marks: Dictionary[String, Dictionary] = {}
var lines: Dictionary[String, Dictionary] = {}
var tasks: Dictionary[String, bool] = {}
var walked_through_walls: Dictionary[String, bool] = {}


func run() -> void:
	village = load("res://demo/village.tscn").instantiate()
	world = village.get_node("World")
	world.lockstep = true
	world.happened.connect(func(event: Dictionary) -> void: events.append(event))
	root.add_child(village)
	await until("the village", func() -> bool: return not village.is_busy and world.bodies.all().size() > 5)
	process_frame.connect(watch)
	await morning()
	await evening()
	var aborted := heard({"kind": "scene_ended", "reason": "timeout"})
	await require(aborted.is_empty(), "no scene to time out: %s" % [aborted])
	await require(walked_through_walls.is_empty(), "nobody in a wall: %s" % [walked_through_walls.keys()])


func morning() -> void:
	await press(KEY_3)
	await walk_to("cloak")
	await until("people at their day's work", func() -> bool: return tasks.has("work") and tasks.size() >= 3)
	await press(KEY_F5)
	var saved_at := world.time
	var saved_place := village.player.position
	await press(KEY_2)
	await press(KEY_E)
	await until("a hue and cry", func() -> bool: return lines.has("hue_and_cry"))

	await walk_to("market_well")
	await press(KEY_F9)
	await require(absf(world.time - saved_at) < 10.0 and village.player.position == saved_place, "the saved moment")
	await until("bodies after the load", func() -> bool: return world.bodies.all().size() > 3)
	var scenes := await world.request("list_scenes", {"situation": "hue_and_cry"})
	await require(scenes.json.scenes.is_empty(), "the load to undo the theft")


func evening() -> void:
	await press(KEY_Z)
	await require(absf(world.time - 19.0 * HOUR) < 10.0, "to wake at seven")
	await walk_to("boar")
	await until("a card game on its marks", func() -> bool: return is_staged("card_game", 3))
	await press(KEY_B)
	await until("a brawl on its marks", func() -> bool: return is_staged("pub_brawl", 2))
	if Flags.value_of("--picture"):
		await RenderingServer.frame_post_draw
		root.get_texture().get_image().save_png(Flags.value_of("--picture"))
	var ended := {"kind": "scene_ended", "situation": "pub_brawl", "outcome": "completed"}
	var before := heard(ended).size()
	await until("the brawl to end", func() -> bool: return heard(ended).size() > before)


func is_staged(situation: String, count: int) -> bool:
	return on_marks.get(situation, {}).size() >= count and lines.has(situation)


func watch() -> void:
	for body in world.bodies.all():
		var situation: Variant = body.assignment.get("situation")
		if body.assignment.get("task"):
			tasks[body.assignment.task] = true
		if situation and body.get_parent().line:
			lines.get_or_add(situation, {})[body.get_parent().line] = true
		if (
			body.assignment.has("mark")
			and body.pos.distance_to(CallboardSpace.from_json(body.assignment.mark.pos)) < 0.3
		):
			on_marks.get_or_add(situation, {})[body.npc] = true
		if is_deep_in_a_wall(body.pos):
			walked_through_walls["%s %s %s" % [body.npc, body.pos.round(), situation]] = true


func is_deep_in_a_wall(pos: Vector3) -> bool:
	var around: Array[Vector2] = [Vector2.LEFT, Vector2.RIGHT, Vector2.UP, Vector2.DOWN]
	var is_wall := func(side: Vector2) -> bool: return village.map.walls.cover(Vector2(pos.x, pos.y) + side * 0.2)
	return pos.is_finite() and around.all(is_wall)


func press(key: Key) -> void:
	var event := InputEventKey.new()
	event.keycode = key
	event.pressed = true
	root.push_input(event)
	while village.is_busy:
		await process_frame


func walk_to(id: String) -> void:
	var goal := CallboardSpace.from_json(village.map.things[id].pos) + Vector3(0, 1.5, 0)
	var steer := func() -> bool:
		var here := world.space.pos_of(village.player)
		var heading := here.direction_to(village.map.walls.find_way(here, goal)[0])
		var has_arrived := here.distance_to(goal) < 0.7
		var pushes := {"ui_left": -heading.x, "ui_right": heading.x, "ui_up": -heading.y, "ui_down": heading.y}
		for key: String in pushes:
			Input.action_release(key)
			if pushes[key] > 0.0 and not has_arrived:
				Input.action_press(key, pushes[key])
		return has_arrived
	await until("the player at " + id, steer)
