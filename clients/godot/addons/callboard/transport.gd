@abstract class_name CallboardTransport
extends Node
## A way to one world. Each of its requests is a coroutine that gives a [CallboardReply].

## Once a frame, even while the game is paused.
signal polled

## Makes each call on the main thread, so that it takes exactly one frame.
var lockstep := false
## Calls that are under way look at this, and give up.
var is_stopping := false

var _threads: Array[Thread] = []


func _init() -> void:
	process_mode = Node.PROCESS_MODE_ALWAYS


func _process(_delta: float) -> void:
	polled.emit()


func _exit_tree() -> void:
	is_stopping = true
	for thread in _threads:
		if thread.is_started():
			thread.wait_to_finish()
	# Godot would leak a coroutine that is still waiting.
	for _round in 100:
		polled.emit()


## Makes the request with this `operationId`. Path and query parameters stand beside the body's keys.
@abstract func request(operation: String, keys: Dictionary) -> CallboardReply

@abstract func save() -> CallboardReply

@abstract func load_save(bytes: PackedByteArray) -> CallboardReply

## Brings the world up to the game's content files. It comes first, and again after each load.
@abstract func merge_content() -> CallboardReply

## Empty if the world has no console.
@abstract func console_url() -> String


## Gives what `work` returns, in a later frame.
func in_thread(work: Callable) -> CallboardReply:
	var thread := Thread.new()
	var reply: CallboardReply = null
	if not is_stopping and (lockstep or thread.start(work) != OK):
		reply = work.call()
	_threads.append(thread)
	await polled
	while thread.is_alive():
		await polled
	_threads.erase(thread)
	if thread.is_started():
		reply = thread.wait_to_finish()
	return CallboardReply.problem(499, "stopped", "the world has left the tree") if is_stopping else reply


func pause_for(seconds: float) -> void:
	var end := Time.get_ticks_msec() + seconds * 1000.0
	while Time.get_ticks_msec() < end and not is_stopping:
		await polled
