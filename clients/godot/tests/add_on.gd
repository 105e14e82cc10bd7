extends "suite.gd"
## The add-on against a small world, with its threads and in real frames.

const Flags := preload("../demo/flags.gd")
const BOWER := 'Žofie "Z"'

var world: CallboardWorld
var problems: Array[CallboardReply] = []
var bows: Array[CallboardAction] = []
var syncs := 0


func run() -> void:
	await refuses_to_start()
	world = make_world(Node2D.new())
	world.happened.connect(func(event: Dictionary) -> void: events.append(event))
	world.synced.connect(func() -> void: syncs += 1)
	world.body_entered.connect(func(body: CallboardBody) -> void: body.action_started.connect(on_action))
	root.add_child(world)
	await until("those near the focus have bodies", func() -> bool: return has_bodies(world, 3) and bows.size() == 1)
	await plays_orders()
	await walks_under_a_fast_clock()
	await follows_a_director()
	await follows_the_time()
	if world.mode == CallboardWorld.Mode.CHILD_PROCESS:
		await shares_the_world()
	await require(problems.is_empty(), "no other problem: %s" % [problems])
	world.queue_free()


func make_world(focus: Node) -> CallboardWorld:
	var made := CallboardWorld.new()
	Flags.apply(made)
	made.content_paths = ["res://tests/yard"]
	made.add_child(focus)
	made.focus = focus
	made.focus_id = "player"
	made.step_interval = 0.02
	made.failed.connect(func(problem: CallboardReply) -> void: problems.append(problem))
	return made


func on_action(action: CallboardAction) -> void:
	if action.name == "bow":
		action.take()
		bows.append(action)


func has_bodies(of_world: CallboardWorld, count: int) -> bool:
	return of_world.bodies.all().size() == count


func entity(id: String) -> Dictionary:
	return (await world.request("get_entity", {"id": id})).json


func one_problem(code: String, text: String) -> void:
	await until("the problem " + code, func() -> bool: return not problems.is_empty())
	var problem: CallboardReply = problems.pop_front()
	await require(problem.code == code and text in problem.json.detail, "%s in %s" % [text, problem])


## As the console sends it.
func post(path: String, body: Dictionary) -> void:
	var http := HTTPRequest.new()
	http.process_mode = Node.PROCESS_MODE_ALWAYS
	root.add_child(http)
	var url := world.transport.console_url() + "/v1/worlds/game" + path
	http.request(url, [], HTTPClient.METHOD_POST, JSON.stringify(body))
	var outcome: Array = await http.request_completed
	await require(outcome[1] == 200, "%s to succeed: %s" % [url, outcome[3].get_string_from_utf8()])
	http.queue_free()


func refuses_to_start() -> void:
	var folder := DirAccess.create_temp("content")
	var path := folder.get_current_dir().path_join("typo.yaml")
	FileAccess.open(path, FileAccess.WRITE).store_string("entitys: []")
	var broken := make_world(Node2D.new())
	broken.content_paths = [path]
	root.add_child(broken)
	var is_child := broken.mode == CallboardWorld.Mode.CHILD_PROCESS
	await one_problem("cannot_start" if is_child else "invalid", "did you mean `entities`")
	await require(not (await broken.save()).is_ok(), "a save of no world to fail")
	broken.queue_free()


func plays_orders() -> void:
	for count in range(1, 6):
		bows.back().succeed()
		bows.back().fail()
		await until("order %d" % (count + 1), func() -> bool: return bows.size() == count + 1)
	await require(bows[0].args.depth == 0.5 and (await entity(BOWER)).attrs.bows == 5, "each order to count once")

	var held: CallboardAction = bows.back()
	held.cancel_requested.connect(func() -> void: pass)
	world.set_held(BOWER, true)
	await until("a cancel", func() -> bool: return held.is_cancelling)
	await require(not held.is_over, "the world to wait for the game's word")
	held.confirm_cancel()
	world.set_held(BOWER, false)
	await until("work again", func() -> bool: return bows.back() != held)

	world.focus.position.x += 1.0
	world.change({"kind": "update", "id": BOWER, "attrs": {"bwos": 1}})
	world.emit_event("innocent")
	await one_problem("invalid", "did you mean `bows`")
	await until("the rest of a refused step", func() -> bool: return heard({"name": "innocent"}).size() == 1)


func walks_under_a_fast_clock() -> void:
	world.set_held(BOWER, true)
	world.bodies.find("runner").pace = 10.0
	await world.request("start_scene", {"situation": "errand"})
	await until("a walk", func() -> bool: return world.bodies.find("runner").pos.y > 0.0)
	var began := world.time
	world.time_scale = 600.0
	await until("its way round the wall", func() -> bool: return absf(world.bodies.find("runner").pos.x) > 9.0)
	await until("its end", func() -> bool: return not heard({"kind": "scene_ended"}).is_empty())
	world.time_scale = 1.0
	await require(world.time > began + 900.0 and heard({"outcome": "completed"}).size() == 1, "no time-out")
	await require(world.bodies.find("runner").get_parent().position == Vector2(3, 40) * 16, "the node at the gate")

	world.bodies.find("runner").pace = 30.0
	await world.request("start_scene", {"situation": "antics"})
	await until("the other kinds of walk", func() -> bool: return heard({"outcome": "completed"}).size() == 2)
	world.set_held(BOWER, false)


func follows_a_director() -> void:
	var runner := world.bodies.find("runner")
	await post("/edits", {"effects": ['move(entity("runner"), entity("priest"))']})
	await until("a body that is put elsewhere", func() -> bool: return runner.pos == Vector3(2, 0, 0))
	await post("/edits", {"effects": ['remove(entity("runner"))']})
	await until("a body that is removed", func() -> bool: return has_bodies(world, 2))

	var node := Node3D.new()
	var own := CallboardBody.new()
	own.world = world
	own.npc = "hermit"
	node.add_child(own)
	root.add_child(node)
	await until("a body of the game's own, far away", func() -> bool: return node.position == Vector3(500, 0, 0))
	node.position = Vector3(500, 2, 7)
	await world.save()
	await require((await entity("hermit")).pos == [500.0, 7.0, 2.0], "the ground to be x and z")
	node.free()
	await world.save()
	await require(not (await entity("hermit")).embodied, "its NPC to be released with it")


func follows_the_time() -> void:
	var saved := await world.save()
	var saved_at := world.time
	var sermon := world.bodies.find("priest").actions()[0]

	# While the game's own steps wait, so that the next is stale and has something to lose.
	for jump: String in ["skip", "load"]:
		var before := syncs
		paused = true
		await world.save()
		world.emit_event(jump)
		if jump == "skip":
			await post("/clock/skip", {"dt": "2h"})
		else:
			@warning_ignore("redundant_await")
			await world.transport.load_save(saved.bytes)
		paused = false
		await until("a %s behind its back" % jump, func() -> bool: return heard({"name": jump}).size() > 0)
		await until("the game to hear of it", func() -> bool: return syncs > before)
		await require((world.time > saved_at + 7000.0) == (jump == "skip"), "the world's time")
		if jump == "skip":
			var count: float = (await entity(BOWER)).attrs.bows
			await require(count > 1400 and heard({"name": "bowed"}).size() == count, "every event, once")
		await require(heard({"name": jump}).size() == 1, "the queued change, once")

	await world.skip_to(saved_at + 600.0)
	await require(world.time >= saved_at + 600.0 and (await entity(BOWER)).attrs.bows > 100, "a skip to play everyone")
	await require((await world.load_save(saved.bytes.slice(1))).code == "damaged_save", "a damaged save to be refused")
	await require((await world.load_save(saved.bytes)).is_ok() and world.time < saved_at + 600.0, "a load")
	await require((await entity("gate")).has("pos"), "a request to succeed just after it")
	var resumed := world.bodies.find("priest").actions()[0]
	await require(sermon.is_over and resumed.id != sermon.id, "old actions to stop")
	await require(is_equal_approx(resumed.started, sermon.started), "an action to go on from where it was")


func shares_the_world() -> void:
	var server: CallboardChildTransport = world.transport
	var last: CallboardAction = bows.back()
	OS.execute("sh", ["-c", "kill -9 %d" % server.process_id])
	last.succeed()
	await until("play after the server has died", func() -> bool: return bows.back() != last)

	var guest := make_world(Node2D.new())
	guest.mode = CallboardWorld.Mode.URL
	guest.url = server.url
	guest.client = "guest"
	guest.keeps_time = false
	guest.focus_id = ""
	guest.more_interest = [{"pos": [500, 7, 2], "radius": 5}]
	root.add_child(guest)
	await until("a second game", func() -> bool: return has_bodies(guest, 3) and has_bodies(world, 2))
	await guest.leave()
	await world.save()
	await require(has_bodies(guest, 0) and has_bodies(world, 2), "its leaving to take nobody from the first")
	guest.queue_free()

	await world.request("set_clock", {"rate": 3600})
	await one_problem("clock_running", "the server's clock")
	var then := world.time
	await until("the server's time", func() -> bool: return world.time > then + 600.0)
