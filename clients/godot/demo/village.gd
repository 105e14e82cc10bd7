extends Node2D
## The game: it owns the player, the clock and the save file. Callboard has everyone else.

const Flags := preload("flags.gd")
const Hud := preload("hud.gd")
const Map := preload("map.gd")
const Player := preload("player.gd")

const HOUR := 3600.0
const TIME_SCALES: Dictionary[Key, float] = {KEY_1: 1.0, KEY_2: 10.0, KEY_3: 20.0, KEY_4: 60.0}
## In units.
const REACH := 3.0
const CARD_TABLE := "boar_table_3"

var save_path := "user://village.save"
## While it sleeps, saves or loads.
var is_busy := true

@onready var world: CallboardWorld = $World
@onready var map: Map = $Map
@onready var player: Player = $People/Player
@onready var hud: Hud = $Hud


func _enter_tree() -> void:
	var starting: CallboardWorld = $World
	Flags.apply(starting)
	starting.failed.connect(_on_failed)


func _ready() -> void:
	player.map = map
	hud.world = world
	await world.synced
	await map.read(world)
	is_busy = false


func _process(_delta: float) -> void:
	player.may_move = not is_busy
	var daylight := smoothstep(-0.6, 0.3, -cos(world.time / (24.0 * HOUR) * TAU))
	map.modulate = Color(0.55, 0.55, 0.72).lerp(Color.WHITE, daylight)
	RenderingServer.set_default_clear_color(Color(0.42, 0.54, 0.33) * map.modulate)


func _unhandled_key_input(event: InputEvent) -> void:
	if is_busy or event.is_echo() or not event.is_pressed():
		return
	world.time_scale = TIME_SCALES.get(event.keycode, world.time_scale)
	is_busy = true
	match event.keycode:
		KEY_E:
			_steal()
		KEY_B:
			_buy_a_round()
		KEY_G:
			await _call_for_cards()
		KEY_Z:
			await _sleep()
		KEY_F5:
			await _save()
		KEY_F9:
			await _load()
		KEY_C:
			OS.shell_open(world.transport.console_url())
	is_busy = false


func _steal() -> void:
	for thing: Dictionary in map.things.values():
		if "item" in thing.tags and map.point(thing.pos).distance_to(player.position) < REACH * world.pixels_per_unit:
			world.emit_event("theft", {"by": "player", "what": thing.id})
			hud.announce("You take the %s." % thing.id)
			return
	hud.announce("There is nothing to steal here. Try a stall in the market.")


## The drunk pick quarrels with those whom they dislike.
func _buy_a_round() -> void:
	var pub: Dictionary = map.things.get("boar", {})
	var is_inside := func(id: String) -> bool:
		return world.bodies.locate(id).distance_to(CallboardSpace.from_json(pub.pos)) <= pub.radius
	if pub.is_empty() or not is_inside.call("player"):
		hud.announce("The Boar is east of the market.")
		return
	for body in world.bodies.all():
		if is_inside.call(body.npc) and "adult" in body.entity.get("tags", []):
			world.change({"kind": "update", "id": body.npc, "attrs": {"drunk": 0.9}})
	var is_guard := func(body: CallboardBody) -> bool: return "guard" in body.entity.get("tags", [])
	var is_watched := world.bodies.all().any(is_guard)
	hud.announce("You buy a round, but there is a guard about." if is_watched else "You buy a round.")


## A game starts by itself when a table is free. This frees one, by holding those who sit at it for a moment.
func _call_for_cards() -> void:
	var seats: Array = (await world.request("list_links", {"from": CARD_TABLE, "type": "seat"})).json.get("links", [])
	var holds: Array[Dictionary] = []
	for body in world.bodies.all():
		if seats.any(func(link: Dictionary) -> bool: return link.to in body.assignment.get("using", [])):
			holds.append({"kind": "update", "id": body.npc, "held": true})
	await world.request("post_changes", {"changes": holds})
	var started := await world.request("start_scene", {"situation": "card_game"})
	for hold in holds:
		world.set_held(hold.id, false)
	hud.announce("Cards!" if started.is_ok() else "That needs three gamblers in the Boar, in the evening.")


## Until six, in the morning or the evening.
func _sleep() -> void:
	hud.announce("You sleep.", INF)
	var reply := await world.skip_to((floorf((world.time - 6.0 * HOUR) / (12.0 * HOUR)) * 12.0 + 18.0) * HOUR)
	hud.announce("You wake." if reply.is_ok() else str(reply))


## It is written beside the old one first, so that a failure leaves that as it was.
func _save() -> void:
	var reply := await world.save()
	var file := FileAccess.open(save_path + ".new", FileAccess.WRITE) if reply.is_ok() else null
	var is_written := file != null and file.store_var({"player": player.position, "callboard": reply.bytes})
	if file:
		file.close()
	is_written = is_written and DirAccess.rename_absolute(save_path + ".new", save_path) == OK
	hud.announce("Saved." if is_written else "The game could not be saved.")


func _load() -> void:
	var file := FileAccess.open(save_path, FileAccess.READ)
	var saved: Variant = file.get_var() if file else null
	if saved is not Dictionary:
		hud.announce("There is no save.")
		return
	# The first step after the load streams NPCs in around the player.
	var before := player.position
	player.position = saved.player
	var reply := await world.load_save(saved.callboard)
	player.position = saved.player if reply.is_ok() else before
	hud.announce("Loaded." if reply.is_ok() else str(reply))


func _on_failed(problem: CallboardReply) -> void:
	push_error(problem)
	hud.announce(str(problem), 60.0)
