class_name CallboardEntities
extends RefCounted
## Entities as they were last read. Asking never waits: it gives what is known, and reads on in the background.

const MOST_READS := 4
## Beyond this many, the older half is forgotten.
const MOST_KEPT := 4096

var transport: CallboardTransport
## The real seconds that the game has run for.
var now := 0.0

var _known: Dictionary[String, Dictionary] = {}
var _read_at: Dictionary[String, float] = {}
var _reading: Dictionary[String, bool] = {}


## Empty until it has been read, and `{"missing": true}` if there is none. It is read again once it is `max_age` old.
func find(id: String, max_age := 30.0) -> Dictionary:
	var is_due: bool = now - _read_at.get(id, -INF) > max_age
	if is_due and transport and not _reading.has(id) and _reading.size() < MOST_READS:
		_read(id)
	return _known.get(id, {})


func forget(id: String) -> void:
	_known.erase(id)
	_read_at.erase(id)
	if _reading.has(id):
		_reading[id] = false


## For when the world has jumped. Reads that are under way are out of date too.
func clear() -> void:
	_known.clear()
	_read_at.clear()
	for id in _reading:
		_reading[id] = false


func _read(id: String) -> void:
	_reading[id] = true
	@warning_ignore("redundant_await")
	var reply := await transport.request("get_entity", {"id": id})
	var is_current := _reading[id]
	if not reply.is_ok() and reply.code != "unknown_entity":
		await transport.pause_for(1.0)
	elif is_current:
		if _known.size() >= MOST_KEPT:
			_drop_older_half()
		_known[id] = reply.json if reply.is_ok() else {"missing": true}
		_read_at[id] = now
	_reading.erase(id)


func _drop_older_half() -> void:
	var ids := _read_at.keys()
	ids.sort_custom(func(a: String, b: String) -> bool: return _read_at[a] < _read_at[b])
	for id: String in ids.slice(0, ids.size() >> 1):
		forget(id)
