extends "suite.gd"
## A player at the demo's keys. Run it with `--fixed-fps 10`. With `--pictures=FOLDER` it saves each frame of the brawl.

const Flags := preload("../demo/flags.gd")
const Village := preload("../demo/village.gd")
const HOUR := 3600.0
const PUB := Vector3(50, 0, 0)

var village: Village
var world: CallboardWorld
## What was seen on the screen, by situation: who stood on a mark, and which lines were said.
var on_marks: Dictionary[String, Dictionary] = {}
var lines: Dictionary[String, Dictionary] = {}
var scenes: Dictionary[String, bool] = {}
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
	var timed_out := heard({"reason": "timeout"}).filter(
		func(ended: Dictionary) -> bool: return ended.get("scene") in scenes
	)
	await require(timed_out.is_empty(), "no scene with a body in it to time out: %s" % [timed_out])
	await require(walked_through_walls.is_empty(), "nobody in a wall: %s" % [walked_through_walls.keys()])


func morning() -> void:
	await press(KEY_3)
	await walk_to("cloak")
	await until("people at their day's work", func() -> bool: return tasks.has("work") and tasks.size() >= 3)
	await press(KEY_F5)
	var saved_at := world.time
	var saved_place := village.player.position
	await press(KEY_2)
	await keep_trying("a hue and cry", press.bind(KEY_E), func() -> bool: return lines.has("hue_and_cry"))
	var cries := heard({"kind": "scene_started", "situation": "hue_and_cry"})
	var guard: String = cries.back().roles.guard[0]
	await until("the guard to have a body", func() -> bool: return world.bodies.find(guard) != null)
	var search := {"scene": cries.back().scene, "phase": "search"}
	await until("the witness to reach him", func() -> bool: return not heard(search).is_empty())

	await walk_to("market_well")
	await press(KEY_F9)
	await require(absf(world.time - saved_at) < 10.0 and village.player.position == saved_place, "the saved moment")
	await until("bodies after the load", func() -> bool: return world.bodies.all().size() > 3)
	var running := await world.request("list_scenes", {"situation": "hue_and_cry"})
	var is_ours := func(scene: Dictionary) -> bool: return scene.id == search.scene
	await require(not running.json.scenes.any(is_ours), "the load to undo the theft")


func evening() -> void:
	await walk_to("boar")
	await press(KEY_Z)
	await require(absf(world.time - 18.0 * HOUR) < 10.0, "to wake at six")
	await keep_trying("a card game on its marks", gather_gamblers, is_staged.bind("card_game", 3))
	# One may have come about by itself, and been cut short.
	var brawl: Dictionary = (await world.request("get_situation", {"name": "pub_brawl"})).json
	brawl.cooldown = 0
	await require((await world.request("post_content", {"situations": {"pub_brawl": brawl}})).is_ok(), "no cooldown")
	await keep_trying("a brawl on its marks", stir_up_a_brawl, is_staged.bind("pub_brawl", 2))
	# A guard who comes by ends it early.
	var latest: String = heard({"kind": "scene_started", "situation": "pub_brawl"}).back().scene
	var ended := {"kind": "scene_ended", "scene": latest}
	await until("the brawl to end", func() -> bool: return not heard(ended).is_empty())


## Tries every few minutes of game time, since people may be busy.
func keep_trying(what: String, attempt: Callable, holds: Callable) -> void:
	for _try in 15:
		await attempt.call()
		var end := world.time + 240.0
		while world.time < end and not holds.call():
			await process_frame
		if holds.call():
			break
	await require(holds.call(), what)
	print("  ok: " + what)


## As a director would, so that the test does not hang on who chose to go out tonight.
func bring_to_the_pub(ids: Array) -> void:
	var outside := ids.filter(func(id: String) -> bool: return world.bodies.locate(id).distance_to(PUB) > 8.0)
	await move_all(outside, "boar")


func move_all(ids: Array, place: String) -> void:
	for id: String in ids:
		var edited := await world.request("edit", {"effects": ["move(entity('%s'), entity('%s'))" % [id, place]]})
		await require(edited.is_ok(), "an edit: %s" % edited)


func id_of(entity: Dictionary) -> String:
	return entity.id


func gather_gamblers() -> void:
	var found := await world.request("list_entities", {"tag": "gambler"})
	await bring_to_the_pub(found.json.entities.map(id_of))
	await press(KEY_G)


func stir_up_a_brawl() -> void:
	var grudge: Dictionary = (await world.request("list_links", {"type": "dislikes"})).json.links[0]
	await bring_to_the_pub([grudge.from, grudge.to])
	for _frame in 10:
		await process_frame
	# No brawl starts with a guard about.
	var guards: Array = (await world.request("list_entities", {"tag": "guard"})).json.entities
	var is_near := func(id: String) -> bool: return world.bodies.locate(id).distance_to(PUB) < 25.0
	await move_all(guards.map(id_of).filter(is_near), "barracks")
	await press(KEY_B)
	# It sends what is queued.
	await world.save()
	var started := await world.request("start_scene", {"situation": "pub_brawl"})
	if not started.is_ok():
		print("  no brawl yet: %s" % started.json.get("why_not", {}).get("summary", started))


func is_staged(situation: String, count: int) -> bool:
	return on_marks.get(situation, {}).size() >= count and lines.has(situation)


func watch() -> void:
	var is_fighting := func(body: CallboardBody) -> bool: return body.assignment.get("situation") == "pub_brawl"
	RenderingServer.render_loop_enabled = world.bodies.all().any(is_fighting)
	if Flags.value_of("--pictures") and RenderingServer.render_loop_enabled:
		root.get_texture().get_image().save_png("%s/%d.png" % [Flags.value_of("--pictures"), world.time])
	for body in world.bodies.all():
		var situation: Variant = body.assignment.get("situation")
		if body.assignment.get("task"):
			tasks[body.assignment.task] = true
		if situation:
			scenes[body.assignment.scene] = true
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
