class_name CallboardWorld
extends Node
## The game's side of one world: the step loop, streaming, saves and resync. It never blocks a frame.

## First contact, a load, or the world's time has jumped. [member time] is the world's now.
signal synced
## An NPC has been given a body. Its first actions come next.
signal body_entered(body: CallboardBody)
## An event of the world's log, in order.
signal happened(event: Dictionary)
## An ordinary race, such as a report for an action that was over.
signal noticed(notice: Dictionary)
## The world did not start, or a step was refused. With nothing connected, it is logged as an error.
signal failed(problem: CallboardReply)

enum Mode { CHILD_PROCESS, IN_PROCESS, URL }

## A refused step sets right what it can, and so a few attempts are enough.
const MOST_ATTEMPTS := 5

@export var mode := Mode.CHILD_PROCESS
## Content files and folders. A server at a URL has its own.
@export var content_paths := PackedStringArray()
@export var world_seed := 0

@export_group("Bodies")
## Made for each NPC that enters. It is given a [CallboardBody] if it has none.
@export var body_scene: PackedScene
## Left empty, bodies are children of this node.
@export var body_parent: Node
## The [Node2D] or [Node3D] around which NPCs have bodies.
@export var focus: Node
## The entity that is where the focus is, such as `player`. It may be empty.
@export var focus_id := ""
@export var interest_radius := 50.0
## For 2D. In 3D a unit is a metre.
@export var pixels_per_unit := 16.0:
	set(value):
		pixels_per_unit = value
		space.pixels_per_unit = value

@export_group("Time")
## Game seconds in a real second.
@export var time_scale := 1.0
## False follows the time that another game, or the server's clock, keeps.
@export var keeps_time := true
## The real seconds between two steps that carry nothing but moves.
@export var step_interval := 0.1
## The work after which a step ends early. The next goes on from there.
@export var step_budget := 20_000
## Waits for each request within the frame. With `--fixed-fps`, a test or a recording then plays the same every time.
@export var lockstep := false

@export_group("Connection")
## For a child process: a path, or a name on the PATH.
@export var server_program := "callboard"
## In process: whether to serve the console on 127.0.0.1, and on which port. 0 takes any free one.
@export var serves_console := false
@export var console_port := 0
@export var url := "http://127.0.0.1:7878"
@export var world_id := "game"
@export var token := ""
## This game's name among several that share a world.
@export var client := ""

## The game's clock, in seconds.
var time := 0.0
## More circles in which NPCs have bodies, each `{"pos": [x, y], "radius": r}`.
var more_interest: Array[Dictionary] = []
## The game's own navigation, for walks that come with no `way` or whose goal has moved. It takes two positions, and
## gives the points to walk through as an Array, which is empty if there is no way. Without it, bodies walk straight.
var find_way: Callable
## While the world cannot be reached: why. The clock stands still meanwhile. Otherwise null.
var trouble: CallboardReply
var transport: CallboardTransport
var space := CallboardSpace.new()
var entities := CallboardEntities.new()
var bodies := CallboardBodies.new(self, _queue_report)

var _outbox := CallboardOutbox.new()
var _epoch := ""
var _seq := 0
var _is_synced := false
## The world is ahead, so the next step takes its time.
var _is_behind := false
var _is_skipping := false
var _has_left := false
## Why the world did not start, or null.
var _start_problem: CallboardReply
## One exchange is under way at a time, and they take turns in the order in which they came.
var _turns_given := 0
var _turns_done := 0
var _since_step := 0.0


func _ready() -> void:
	space.pixels_per_unit = pixels_per_unit
	bodies.entered.connect(body_entered.emit)
	transport = _make_transport()
	transport.lockstep = lockstep
	add_child(transport, false, Node.INTERNAL_MODE_FRONT)
	await _take_turn()
	@warning_ignore("redundant_await")
	var started := await transport.merge_content()
	if started.is_ok():
		entities.transport = transport
	else:
		_start_problem = started
		_complain(started)
	_turns_done += 1


func _process(delta: float) -> void:
	entities.now += delta
	_since_step += delta
	if is_playing() and keeps_time:
		time += delta * time_scale
	var is_due := _since_step >= step_interval or (_since_step >= 0.0 and not _outbox.is_empty())
	if is_due and _turns_done == _turns_given and _start_problem == null and not _has_left:
		await _take_turn()
		await _play()
		_turns_done += 1


## False before first contact, during a skip or a load, and while the world cannot be reached.
func is_playing() -> bool:
	return _is_synced and not _is_skipping and trouble == null


## Queues any of a step's `changes`.
func change(update: Dictionary) -> void:
	_outbox.changes.append(update.duplicate(true))
	if CallboardOutbox.takes_away(update):
		bodies.release(str(update.get("id")))


func emit_event(event_name: String, args := {}) -> void:
	change({"kind": "emit", "name": event_name, "args": args})


## True while the game has taken an NPC for a quest, a fight or a cutscene.
func set_held(npc: String, held: bool) -> void:
	change({"kind": "update", "id": npc, "held": held})


## Queues one of a step's `messages`.
func send_message(message: Dictionary) -> void:
	_outbox.messages.append(message.duplicate(true))


## Any other request, by its `operationId`. Path and query parameters stand beside the body's keys.
func request(operation: String, keys := {}) -> CallboardReply:
	if not is_node_ready():
		await ready
	while _turns_done == 0:
		await transport.polled
	@warning_ignore("redundant_await")
	return _start_problem if _start_problem else await transport.request(operation, keys)


## Lets Callboard play everyone up to a time, as when the player sleeps. [member time] shows its progress.
func skip_to(end: float) -> CallboardReply:
	await _take_turn()
	var reply := await _flush()
	_is_skipping = true
	while reply.is_ok() and time < end:
		reply = await _step({"time": end, "skip": true}, false)
		if reply.is_ok():
			time = reply.json.time if reply.json.remaining > 0.0 else end
	entities.clear()
	_is_skipping = false
	_turns_done += 1
	return reply


## The world with all that has been queued so far, in the reply's `bytes`.
func save() -> CallboardReply:
	await _take_turn()
	var reply := await _flush()
	if reply.is_ok():
		reply = await _insist(transport.save)
	_turns_done += 1
	return reply


## Replaces the world, and brings it up to the present content. What was queued before is dropped.
func load_save(bytes: PackedByteArray) -> CallboardReply:
	await _take_turn()
	var earlier := _outbox
	_outbox = CallboardOutbox.new()
	_is_skipping = true
	var reply := _start_problem if _start_problem else await _insist(transport.load_save.bind(bytes))
	if reply.is_ok():
		_is_synced = false
		@warning_ignore("redundant_await")
		var merged := await transport.merge_content()
		if not merged.is_ok():
			_complain(merged)
		reply = await _resync()
	else:
		_outbox.put_back(earlier)
	_is_skipping = false
	_turns_done += 1
	return reply


## For a world that goes on without this game: sends what is queued, releases its NPCs, and takes no more steps.
func leave() -> CallboardReply:
	await _take_turn()
	_has_left = true
	var reply := await _flush()
	_is_synced = false
	_turns_done += 1
	return reply


func _make_transport() -> CallboardTransport:
	if mode == Mode.IN_PROCESS:
		var library := CallboardLibraryTransport.new()
		library.content_paths = content_paths
		library.world_seed = world_seed
		library.serves_console = serves_console
		library.console_port = console_port
		return library
	var server := CallboardHttpTransport.new() if mode == Mode.URL else CallboardChildTransport.new()
	server.world_id = world_id
	if server is CallboardChildTransport:
		server.program = server_program
		server.content_paths = content_paths
		server.world_seed = world_seed
	else:
		server.url = url
		server.token = token
	return server


func _take_turn() -> void:
	if transport == null:
		await ready
	var turn := _turns_given
	_turns_given += 1
	while _turns_done < turn:
		await transport.polled


func _queue_report(report: Dictionary) -> void:
	_outbox.reports.append(report)


func _complain(problem: CallboardReply) -> void:
	if transport.is_stopping:
		return
	if not failed.has_connections():
		push_error("Callboard: %s" % problem)
	failed.emit(problem)


## Repeats a request until its outcome is known.
func _insist(attempt: Callable) -> CallboardReply:
	var pause := 0.025
	var reply: CallboardReply = await attempt.call()
	while reply.is_passing():
		trouble = reply
		await transport.pause_for(pause)
		pause = minf(2.0 * pause, 2.0)
		reply = await attempt.call()
	trouble = null
	return reply


## Steps until all that is queued has been taken.
func _flush() -> CallboardReply:
	var reply := _start_problem
	for _attempt in 0 if _start_problem else MOST_ATTEMPTS:
		var was_synced := _is_synced
		reply = await _play()
		if reply.is_ok() and was_synced:
			break
	return reply


func _play() -> CallboardReply:
	_since_step = 0.0
	if not _is_synced:
		return await _resync()
	var follows := _is_behind or not keeps_time
	var reply := await _step({} if follows else {"time": time}, true)
	if reply.is_ok() and follows:
		time = reply.json.time
	if reply.is_ok() and _is_behind:
		_is_behind = false
		entities.clear()
		synced.emit()
	return reply


func _resync() -> CallboardReply:
	var reply := await _insist(transport.request.bind("get_step", {"client": client} if client else {}))
	if not reply.is_ok():
		_since_step = -1.0
		_complain(reply)
		return reply
	_epoch = reply.json.epoch
	_seq = reply.json.seq
	reply = await _step({"resync": true}, false)
	if reply.is_ok():
		_is_synced = true
		_is_behind = false
		synced.emit()
	return reply


## Only a step that `carries` takes the moves and what is queued. It names its `seq`, so it can be sent again.
func _step(keys: Dictionary, carries: bool) -> CallboardReply:
	var sent := CallboardOutbox.new()
	var moves: Array[Dictionary] = []
	if carries:
		moves = bodies.moves()
		sent = _outbox
		_outbox = CallboardOutbox.new()
	var step := {
		"epoch": _epoch,
		"seq": _seq + 1,
		"budget": step_budget,
		"interest": _interest(),
		"changes": moves + sent.changes,
		"reports": sent.reports,
		"messages": sent.messages,
	}
	step.merge(keys.merged({"client": client} if client else {}))
	var reply := await _insist(transport.request.bind("step", step))
	if reply.is_ok():
		await _receive(reply.json, moves, keys.has("resync"))
	else:
		_recover(reply, sent, moves.size())
	return reply


func _interest() -> Array[Dictionary]:
	var circles := more_interest.duplicate()
	var centre := space.pos_of(focus) if is_instance_valid(focus) else Vector3.INF
	if centre.is_finite():
		circles.append({"pos": CallboardSpace.to_json(centre), "radius": interest_radius})
	if _has_left:
		circles.clear()
	return circles


## A refused step has applied nothing, so all but its mistakes go again.
func _recover(problem: CallboardReply, sent: CallboardOutbox, moves: int) -> void:
	sent.drop_mistakes(problem, moves)
	_outbox.put_back(sent)
	match problem.code:
		"time_passed":
			_is_behind = true
		"wrong_epoch", "wrong_seq":
			_is_synced = false
		"clock_running":
			keeps_time = false
			_complain(problem)
		_:
			# A pause, so that a missing world or a wrong token is not asked about every frame.
			_since_step = -1.0
			_complain(problem)


func _receive(reply: Dictionary, moves: Array[Dictionary], lists_all: bool) -> void:
	_seq = reply.seq
	if lists_all:
		time = reply.time
		_outbox.reports.clear()
		entities.clear()
		bodies.start_over(reply.entered)
	bodies.apply(reply, moves, _outbox.ids_taken_away())
	for notice: Dictionary in reply.notices:
		noticed.emit(notice)
	var page := reply
	while not page.is_empty():
		for event: Dictionary in page.events:
			# The next step's reply has the later ones.
			if event.cursor <= reply.cursor:
				happened.emit(event)
		page = await _events_after(page.next, reply.cursor)


## Empty if there are no more.
func _events_after(cursor: Variant, last: float) -> Dictionary:
	if cursor == null or cursor >= last:
		return {}
	var page := await _insist(transport.request.bind("list_events", {"after": int(cursor)}))
	if not page.is_ok():
		noticed.emit({"code": "events_dropped", "message": str(page), "path": ""})
	return page.json if page.is_ok() else {}
