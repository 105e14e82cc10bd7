@abstract
extends SceneTree
## What the test programs share. Each takes the demo's flags, and ends with the line "passed" or with an error.

signal never

## Only a test that has hung gets this far.
const PATIENCE_MSEC := 180_000

var events: Array[Dictionary] = []


func _initialize() -> void:
	await process_frame
	@warning_ignore("redundant_await")
	await run()
	print("passed")
	quit()


@abstract func run() -> void


## It never returns if the condition fails.
func require(holds: bool, what: String) -> void:
	if not holds:
		push_error("expected " + what)
		quit(1)
		await never


func until(what: String, holds: Callable) -> void:
	var end := Time.get_ticks_msec() + PATIENCE_MSEC
	while not holds.call():
		await require(Time.get_ticks_msec() < end, what)
		await process_frame
	print("  ok: " + what)


## The events so far that have these fields.
func heard(fields: Dictionary) -> Array[Dictionary]:
	return events.filter(func(event: Dictionary) -> bool: return event.merged(fields, true) == event)
