class_name CallboardContentFiles
extends RefCounted
## Reads content folders, for the library, which opens no file itself.

const ENDINGS: Array[String] = ["yaml", "yml", "json", "csv", "tsv"]

## By path, from the folder's own name on.
var files: Dictionary[String, PackedByteArray] = {}
## Why something could not be read, or empty.
var failure := ""


func _init(paths: PackedStringArray) -> void:
	for path in in_order(paths):
		_add(path, path.get_file())


## The order in which the library takes them. It numbers the entities, so a server must be given the same.
static func in_order(paths: PackedStringArray) -> Array[String]:
	var ordered: Array[String] = []
	for path in paths:
		var plain := path.simplify_path()
		# Godot would list the project's own folder in place of one that lies outside it.
		ordered.append(
			ProjectSettings.globalize_path(plain).simplify_path() if plain.begins_with("res://..") else plain
		)
	ordered.sort_custom(func(a: String, b: String) -> bool: return a.get_file() < b.get_file())
	return ordered


func _add(path: String, name: String) -> void:
	if not DirAccess.dir_exists_absolute(path):
		var file := FileAccess.open(path, FileAccess.READ)
		if file == null:
			failure = "cannot read %s: %s" % [path, error_string(FileAccess.get_open_error())]
		elif files.has(name):
			failure = "two content paths have the file %s; rename one" % name
		else:
			files[name] = file.get_buffer(file.get_length())
		return
	for folder in DirAccess.get_directories_at(path):
		_add(path.path_join(folder), name.path_join(folder))
	for file in DirAccess.get_files_at(path):
		if file.get_extension().to_lower() in ENDINGS and not file.begins_with("~$"):
			_add(path.path_join(file), name.path_join(file))
