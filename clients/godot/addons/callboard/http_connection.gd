class_name CallboardHttpConnection
extends RefCounted
## One HTTP connection, which is kept between requests. It blocks, so it is used on a thread.

## Longer than the server's longest poll.
const TIMEOUT_MSEC := 70_000
## A connection that has been idle for longer may have been closed at the other end.
const KEPT_MSEC := 2000
const MOST_REDIRECTS := 5
const URL := r"^(https?)://(\[[^\]]+\]|[^:/]+)(?::(\d+))?(/.*)?$"

var _client := HTTPClient.new()
var _pattern := RegEx.create_from_string(URL)
var _origin := ""
var _used_at := 0
var _deadline := 0
var _is_stopping: Callable


func _init(is_stopping: Callable) -> void:
	_is_stopping = is_stopping


## Follows redirects to the node of a fleet that owns the world.
func send(url: String, method: HTTPClient.Method, headers: PackedStringArray, body: PackedByteArray) -> CallboardReply:
	_deadline = Time.get_ticks_msec() + TIMEOUT_MSEC
	for _redirects in MOST_REDIRECTS:
		var parts := _pattern.search(url)
		if parts == null:
			return CallboardReply.problem(400, "bad_url", "%s is not an http or https URL" % url)
		var reply: CallboardReply = null
		if _connect(parts) and _client.request_raw(method, parts.get_string(4), headers, body) == OK:
			_wait_while([HTTPClient.STATUS_REQUESTING])
			if _client.has_response():
				url = _header("location")
				reply = _read()
		if reply == null:
			_client.close()
			return CallboardReply.problem(0, "unreachable", "no answer from " + _origin)
		_used_at = Time.get_ticks_msec()
		if reply.status != 307:
			return reply
		url = _origin + url if url.begins_with("/") else url
	return CallboardReply.problem(0, "unreachable", "the nodes keep redirecting to each other")


func _connect(parts: RegExMatch) -> bool:
	var origin := parts.get_string().trim_suffix(parts.get_string(4))
	var is_fresh := origin == _origin and Time.get_ticks_msec() < _used_at + KEPT_MSEC
	if is_fresh and _is_connected():
		# This notices that the server has closed it.
		_client.poll()
		if _is_connected():
			return true
	_origin = origin
	var tls := TLSOptions.client() if parts.get_string(1) == "https" else null
	var port := parts.get_string(3).to_int() if parts.get_string(3) else -1
	_client.connect_to_host(parts.get_string(2).trim_prefix("[").trim_suffix("]"), port, tls)
	_wait_while([HTTPClient.STATUS_RESOLVING, HTTPClient.STATUS_CONNECTING])
	return _is_connected()


func _is_connected() -> bool:
	return _client.get_status() == HTTPClient.STATUS_CONNECTED


func _has_time() -> bool:
	return Time.get_ticks_msec() < _deadline and not _is_stopping.call()


func _wait_while(states: Array[HTTPClient.Status]) -> void:
	while _client.get_status() in states and _has_time():
		OS.delay_usec(250)
		_client.poll()


func _header(wanted: String) -> String:
	for line in _client.get_response_headers():
		if line.to_lower().begins_with(wanted + ":"):
			return line.substr(wanted.length() + 1).strip_edges()
	return ""


## Null if the body is cut short.
func _read() -> CallboardReply:
	var status := _client.get_response_code()
	var length := _client.get_response_body_length()
	var body := PackedByteArray()
	while _client.get_status() == HTTPClient.STATUS_BODY and _has_time():
		var chunk := _client.read_response_body_chunk()
		body.append_array(chunk)
		if chunk.is_empty():
			OS.delay_usec(250)
			_client.poll()
	var has_ended := _client.get_status() in [HTTPClient.STATUS_CONNECTED, HTTPClient.STATUS_DISCONNECTED]
	return CallboardReply.new(status, body) if has_ended and body.size() >= length else null
