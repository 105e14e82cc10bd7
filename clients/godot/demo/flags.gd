extends RefCounted
## The flags after `--` on the command line: `--in-process`, `--server=PATH` and `--url=URL`.

const BUILT: Array[String] = ["res://../../target/release/callboard", "res://../../target/debug/callboard"]


static func value_of(flag: String) -> String:
	for word in OS.get_cmdline_user_args():
		if word.begins_with(flag + "="):
			return word.trim_prefix(flag + "=")
	return ""


static func apply(world: CallboardWorld) -> void:
	var built := BUILT.map(func(path: String) -> String: return path + (".exe" if OS.has_feature("windows") else ""))
	var programs := [value_of("--server")] + built.map(ProjectSettings.globalize_path)
	for program: String in programs:
		if program and FileAccess.file_exists(program):
			world.server_program = program
			break
	if "--in-process" in OS.get_cmdline_user_args():
		world.mode = CallboardWorld.Mode.IN_PROCESS
		world.serves_console = true
	elif value_of("--url"):
		world.mode = CallboardWorld.Mode.URL
		world.url = value_of("--url")
