class_name CallboardHttpTransport
extends CallboardTransport
## A world on a server, which has its content already.

const METHODS: Dictionary[String, HTTPClient.Method] = {
	"get": HTTPClient.METHOD_GET,
	"post": HTTPClient.METHOD_POST,
	"put": HTTPClient.METHOD_PUT,
	"delete": HTTPClient.METHOD_DELETE,
}

var url: String
var world_id: String
var token: String

## Each operation's method, path and query parameters, from the server's own description.
var _routes: Dictionary[String, Dictionary] = {}
var _idle: Array[CallboardHttpConnection] = []


func request(operation: String, keys: Dictionary) -> CallboardReply:
	if _routes.is_empty():
		var document := await send(HTTPClient.METHOD_GET, "/openapi.json")
		if not document.is_ok():
			return document
		_read_routes(document.json.get("paths", {}))
	if not _routes.has(operation):
		return CallboardReply.problem(404, "unknown_call", "the server has no request " + operation)
	var route := _routes[operation]
	var path: String = route.path.replace("{w}", world_id.uri_encode())
	var query := PackedStringArray()
	var body := {}
	var headers := PackedStringArray(["Content-Type: application/json"])
	for key: String in keys:
		if path.contains("{%s}" % key):
			path = path.replace("{%s}" % key, _encoded(keys[key]))
		elif key == "idempotency_key":
			headers.append("Idempotency-Key: %s" % keys[key])
		elif route.has_body and key not in route.query:
			body[key] = keys[key]
		elif keys[key] != null:
			for value: Variant in keys[key] if keys[key] is Array else [keys[key]]:
				query.append("%s=%s" % [key.uri_encode(), _encoded(value)])
	if path.contains("{"):
		return CallboardReply.problem(422, "invalid", "a key is missing for " + path)
	var target := path if query.is_empty() else path + "?" + "&".join(query)
	var text := JSON.stringify(body, "", false, true) if route.has_body else ""
	return await send(route.method, target, headers, text.to_utf8_buffer())


func save() -> CallboardReply:
	return await send(HTTPClient.METHOD_GET, _save_path())


func load_save(bytes: PackedByteArray) -> CallboardReply:
	var headers := PackedStringArray(["Content-Type: application/octet-stream"])
	return await send(HTTPClient.METHOD_PUT, _save_path(), headers, bytes)


func merge_content() -> CallboardReply:
	return CallboardReply.new()


func console_url() -> String:
	return url


func send(
	method: HTTPClient.Method,
	target: String,
	headers := PackedStringArray(),
	body := PackedByteArray(),
) -> CallboardReply:
	var connection: CallboardHttpConnection = _idle.pop_back()
	if connection == null:
		connection = CallboardHttpConnection.new(func() -> bool: return is_stopping)
	var all_headers := headers + PackedStringArray(["Authorization: Bearer " + token] if token else [])
	var work := connection.send.bind(url.trim_suffix("/") + target, method, all_headers, body)
	var reply := await in_thread(work)
	_idle.append(connection)
	return reply


func _save_path() -> String:
	return "/v1/worlds/%s/save" % world_id.uri_encode()


func _read_routes(paths: Dictionary) -> void:
	for path: String in paths:
		for method: String in METHODS:
			var operation: Dictionary = paths[path].get(method, {})
			var query: Array[String] = []
			for parameter: Dictionary in operation.get("parameters", []):
				if parameter.get("in") == "query":
					query.append(parameter.name)
			if operation.has("operationId"):
				_routes[operation.operationId] = {
					"method": METHODS[method],
					"path": path,
					"query": query,
					"has_body": operation.has("requestBody"),
				}


## Godot reads every JSON number as a float, and would write a cursor as 41.0.
static func _encoded(value: Variant) -> String:
	var is_whole: bool = value is float and value == floorf(value)
	return (str(int(value)) if is_whole else str(value)).uri_encode()
