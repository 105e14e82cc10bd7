class_name CallboardAction
extends RefCounted
## One order to the game. End it once; later calls are ignored.

## It must stop. Wind it down, then call [method confirm_cancel]. With nothing connected, that is done at once.
signal cancel_requested
## It is over, whoever ended it. Stop whatever plays it.
signal ended

var id: String
var name: String
## By parameter name. An entity is its id, and a position a list of coordinates.
var args: Dictionary
## The game seconds that Callboard would take to play it.
var duration: float
## The game time at which it began, which may be before its NPC had a body.
var started: float
## As the world last sent it, with any `way`, `pair` and `lines`.
var order: Dictionary
var is_taken := false
var is_cancelling := false
var is_over := false

var _report: Callable


func _init(from: Dictionary, time: float, report: Callable) -> void:
	id = from.id
	name = from.name
	args = from.args
	duration = from.duration
	started = time - from.elapsed
	order = from
	_report = report


## Says that the game will end it. The body plays those that nobody takes.
func take() -> void:
	is_taken = true


## `result` is for a tree that asks what came of it.
func succeed(result: Variant = null) -> void:
	_end({"status": "succeeded"} if result == null else {"status": "succeeded", "result": result})


func fail() -> void:
	_end({"status": "failed"})


func confirm_cancel() -> void:
	_end({"status": "cancelled"})


## For the body: the world wants it stopped.
func request_cancel() -> void:
	if is_over or is_cancelling:
		return
	is_cancelling = true
	if cancel_requested.has_connections():
		cancel_requested.emit()
	else:
		confirm_cancel()


## For the body: the world no longer waits for it.
func abandon() -> void:
	_end({})


func _end(outcome: Dictionary) -> void:
	if is_over:
		return
	is_over = true
	if outcome and _report.is_valid():
		_report.call(outcome.merged({"action": id}))
	ended.emit()
	# A lambda that has captured the action would keep it alive for ever.
	for connection: Dictionary in ended.get_connections() + cancel_requested.get_connections():
		connection.signal.disconnect(connection.callable)
