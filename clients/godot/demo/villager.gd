extends Node2D
## One villager. It speaks its lines itself, for as long as they take to read, and leaves the rest to its body.

const Figure := preload("figure.gd")
const GUARD_COAT := Color(0.25, 0.35, 0.7)

## The line that it is saying, or empty.
var line := ""

var _speech: CallboardAction
var _seconds_left := 0.0
var _lifetime := 0.0

@onready var body: CallboardBody = $Body


func _ready() -> void:
	body.action_started.connect(_on_action_started)


func _process(delta: float) -> void:
	_lifetime += delta
	_seconds_left -= delta
	if _speech and _seconds_left <= 0.0:
		_speech.succeed()
	for action in body.actions():
		var partner: Variant = action.args.get("to", action.args.get("opponent"))
		if partner is String:
			body.face(body.world.bodies.locate(partner))
	z_index = 2 if line else 0
	queue_redraw()


func _draw() -> void:
	if body.entity.is_empty():
		return
	var tags: Array = body.entity.tags
	var coat := GUARD_COAT if "guard" in tags else Color.from_hsv(hash(body.npc) % 97 / 97.0, 0.5, 0.8)
	var doing := body.actions().map(func(action: CallboardAction) -> String: return action.name)
	var facing := Vector2(body.facing.x, body.facing.y).normalized()
	if body.assignment.get("scene"):
		var colour := Color.from_hsv(hash(body.assignment.situation) % 89 / 89.0, 0.6, 1.0)
		draw_circle(Vector2.ZERO, 14.0, colour, false, 2.0, true)
	if "brawl" in doing or "cheer" in doing:
		draw_set_transform(facing * 3.0 * sin(_lifetime * 14.0))
	Figure.person(self, Color.GRAY if body.entity.get("dead") else coat, facing, 7.0 if "child" in tags else 10.0)
	draw_set_transform(Vector2.ZERO)
	if line:
		Figure.bubble(self, Vector2(0, -14), line)
	if line.is_empty() and doing and doing.back() != "go_to":
		Figure.label(self, Vector2(0, -16), doing.back().replace("_", " "), 11, Color(1, 0.93, 0.7))
	Figure.label(self, Vector2(0, 26), body.npc.capitalize(), 11, Color.WHITE)


func _on_action_started(action: CallboardAction) -> void:
	if action.args.get("line") is not String:
		return
	action.take()
	if _speech:
		_speech.succeed()
	_speech = action
	line = action.args.line
	_seconds_left = 1.2 + line.length() / 20.0
	action.ended.connect(_on_speech_ended)


func _on_speech_ended() -> void:
	_speech = null
	line = ""
