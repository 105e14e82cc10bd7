class_name CallboardReply
extends RefCounted
## What came of a request: its reply, or a problem.

## The HTTP status. 0 means that no answer came, so a write may or may not have been made.
var status: int
## The reply, or the problem document with its `code`, `detail` and `diagnostics`.
var json: Dictionary
## The body as it came. A save is here.
var bytes: PackedByteArray

## Empty unless the request was refused.
var code: String:
	get:
		return "" if is_ok() else json.get("code", "http_%d" % status)


func _init(with_status := 200, body := PackedByteArray()) -> void:
	status = with_status
	bytes = body
	var parser := JSON.new()
	if body.size() > 0 and body[0] == ord("{") and parser.parse(body.get_string_from_utf8()) == OK:
		json = parser.data


static func problem(with_status: int, with_code: String, detail: String) -> CallboardReply:
	var reply := CallboardReply.new(with_status)
	reply.json = {"status": with_status, "code": with_code, "detail": detail}
	return reply


func is_ok() -> bool:
	return status >= 200 and status < 300


## Whether the same request may succeed later: the server is busy, or it or its database is away.
func is_passing() -> bool:
	return status in [0, 408, 429] or status > 500


func _to_string() -> String:
	return "ok" if is_ok() else "%s: %s" % [code, json.get("detail", "")]
