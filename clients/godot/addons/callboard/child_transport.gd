class_name CallboardChildTransport
extends CallboardHttpTransport
## A world on a server that the game starts and stops. Its database lasts as long as this node.

const READY := "callboard ready at "

var program: String
var content_paths: PackedStringArray
var world_seed: int
## The server's process id, or -1.
var process_id := -1

var _folder: DirAccess
var _output: FileAccess
var _errors: FileAccess
var _is_starting := false


func _process(delta: float) -> void:
	# A full pipe would block the server.
	if not _is_starting and process_id != -1:
		_read(_output)
		var said := _read(_errors)
		if said:
			print(said.strip_edges())
	super(delta)


func _exit_tree() -> void:
	super()
	_stop()
	_folder = null


## The server merges its files as it starts.
func merge_content() -> CallboardReply:
	var reply := await _start(true)
	if not reply.is_ok() and url:
		# The world that has been loaded goes on with the content that it has.
		await _start(false)
	return reply


## A server that has died is started again. It has lost nothing that it had acknowledged.
func send(
	method: HTTPClient.Method,
	target: String,
	headers := PackedStringArray(),
	body := PackedByteArray(),
) -> CallboardReply:
	while _is_starting:
		await polled
	if not _is_running() and not is_stopping:
		var started := await _start(true)
		if not started.is_ok():
			return CallboardReply.problem(0, "unreachable", started.json.detail)
	return await super(method, target, headers, body)


func _is_running() -> bool:
	if process_id != -1 and not OS.is_process_running(process_id):
		process_id = -1
	return process_id != -1


func _stop() -> void:
	if _is_running():
		OS.kill(process_id)
	process_id = -1
	_idle.clear()


func _start(loads_content: bool) -> CallboardReply:
	while _is_starting:
		await polled
	_is_starting = true
	_stop()
	# With the port that it had, a console that is open goes on working.
	var reply := await _start_on(url.get_slice(":", 2).to_int(), loads_content)
	if not reply.is_ok() and url:
		reply = await _start_on(0, loads_content)
	_is_starting = false
	return reply


func _start_on(port: int, loads_content: bool) -> CallboardReply:
	if is_stopping:
		return await in_thread(Callable())
	if _folder == null:
		_folder = DirAccess.create_temp("callboard")
	if _folder == null:
		return CallboardReply.problem(500, "cannot_start", "cannot make a temporary folder")
	var flags := PackedStringArray(["serve", "--exit-with-parent", "--durability", "relaxed"])
	flags.append_array(["--listen", "127.0.0.1:%d" % port])
	flags.append_array(["--db", _folder.get_current_dir().path_join("callboard.db")])
	if loads_content:
		flags.append_array(["--world", world_id, "--seed", String.num_uint64(world_seed)])
		for path in CallboardContentFiles.in_order(content_paths):
			flags.append_array(["--load", _absolute(path)])
		if OS.has_feature("editor"):
			flags.append("--watch")
	var process := OS.execute_with_pipe(_absolute(program), flags, false)
	if process.is_empty():
		return CallboardReply.problem(500, "cannot_start", "cannot run " + program)
	process_id = process.pid
	_output = process.stdio
	_errors = process.stderr
	return await in_thread(_wait_until_ready)


func _wait_until_ready() -> CallboardReply:
	var output := ""
	var errors := ""
	while not output.contains("\n") and _is_running() and not is_stopping:
		OS.delay_msec(2)
		output += _read(_output)
		errors += _read(_errors)
	errors = (errors + _read(_errors)).strip_edges()
	if not output.begins_with(READY):
		var detail := "%s did not start. %s" % [program, errors]
		return CallboardReply.problem(500, "cannot_start", detail)
	if errors:
		print(errors)
	url = output.get_slice("\n", 0).trim_prefix(READY).strip_edges()
	return CallboardReply.new()


## An exported game has `res://` beside its program.
static func _absolute(path: String) -> String:
	if path.begins_with("res://") and not OS.has_feature("editor"):
		return OS.get_executable_path().get_base_dir().path_join(path.trim_prefix("res://"))
	return ProjectSettings.globalize_path(path)


static func _read(pipe: FileAccess) -> String:
	var length := pipe.get_length()
	return pipe.get_buffer(length).get_string_from_utf8() if length > 0 else ""
