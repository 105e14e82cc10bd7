class_name CallboardLibraryTransport
extends CallboardTransport
## A world inside the game's process, through the GDExtension over the C library.

const LIBRARY := &"CallboardLibrary"
const MOST_CONNECTIONS := 16
const REQUEST_TIMEOUT_MSEC := 10_000

var content_paths: PackedStringArray
var world_seed: int
var serves_console := false
var console_port := 0

var _library: Object
var _listener := TCPServer.new()
var _connections := 0


func _ready() -> void:
	if not ClassDB.class_exists(LIBRARY):
		return
	_library = ClassDB.instantiate(LIBRARY)
	_library.call(&"create", world_seed)
	if serves_console and _listener.listen(console_port, "127.0.0.1") != OK:
		push_error("Callboard cannot serve its console on port %d" % console_port)


func _process(delta: float) -> void:
	while _listener.is_connection_available() and _connections < MOST_CONNECTIONS:
		_serve(_listener.take_connection())
	super(delta)


func _exit_tree() -> void:
	_listener.stop()
	super()


func request(operation: String, keys: Dictionary) -> CallboardReply:
	var text := JSON.stringify(keys, "", false, true)
	return await in_thread(_invoke.bind(&"request", [operation.to_utf8_buffer(), text.to_utf8_buffer()]))


func save() -> CallboardReply:
	return await in_thread(_invoke.bind(&"save", []))


func load_save(bytes: PackedByteArray) -> CallboardReply:
	return await in_thread(_invoke.bind(&"load", [bytes]))


func merge_content() -> CallboardReply:
	var reply := await in_thread(_merge_files)
	if reply.is_ok():
		for warning: Dictionary in reply.json.diagnostics:
			push_warning("%s:%d: %s" % [warning.get("file"), warning.get("line", 0), warning.message])
	return reply


func console_url() -> String:
	return "http://127.0.0.1:%d" % _listener.get_local_port() if _listener.is_listening() else ""


func _merge_files() -> CallboardReply:
	var content := CallboardContentFiles.new(content_paths)
	if content.failure:
		return CallboardReply.problem(400, "unreadable", content.failure)
	var arguments: Array[PackedByteArray] = []
	for file_name in content.files:
		arguments.append_array([file_name.to_utf8_buffer(), content.files[file_name]])
	return _invoke(&"merge_files", arguments)


func _invoke(method: StringName, arguments: Array) -> CallboardReply:
	if _library == null:
		var detail := "the GDExtension is not in this project; build it with extension/build"
		return CallboardReply.problem(500, "cannot_start", detail)
	var outcome: Array = _library.callv(method, arguments)
	return CallboardReply.new(outcome[0], outcome[1])


## A browser opens connections that it leaves silent, so no thread is taken until there are bytes.
func _serve(peer: StreamPeerTCP) -> void:
	_connections += 1
	var received := PackedByteArray()
	var deadline := Time.get_ticks_msec() + REQUEST_TIMEOUT_MSEC
	while Time.get_ticks_msec() < deadline and not is_stopping:
		if peer.poll() != OK or peer.get_status() != StreamPeerTCP.STATUS_CONNECTED:
			break
		if peer.get_available_bytes() <= 0:
			await polled
			continue
		received.append_array(peer.get_partial_data(peer.get_available_bytes())[1])
		var reply := await in_thread(_invoke.bind(&"http", [received]))
		if not reply.is_ok():
			break
		if not reply.bytes.is_empty():
			await _send(peer, reply.bytes)
			break
	peer.disconnect_from_host()
	_connections -= 1


func _send(peer: StreamPeerTCP, bytes: PackedByteArray) -> void:
	var deadline := Time.get_ticks_msec() + REQUEST_TIMEOUT_MSEC
	while not bytes.is_empty() and Time.get_ticks_msec() < deadline and not is_stopping:
		var sent := peer.put_partial_data(bytes)
		if sent[0] != OK:
			return
		bytes = bytes.slice(sent[1])
		await polled
