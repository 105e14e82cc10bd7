extends RefCounted
## The walls of the content's `ground`, in its units, and the game's own way of walking round them.

const CELL := 0.5
## Room to walk round the outermost wall, in cells.
const MARGIN := 4

var polygons: Array[PackedVector2Array] = []

var _grid := AStarGrid2D.new()


func _init(grounds: Dictionary) -> void:
	for ground: Dictionary in grounds.values():
		_add(ground)
	var region := Rect2i()
	for polygon in polygons:
		region = region.merge(_cells_around(polygon))
	_grid.region = region.grow(MARGIN)
	_grid.diagonal_mode = AStarGrid2D.DIAGONAL_MODE_ONLY_IF_NO_OBSTACLES
	_grid.update()
	for polygon in polygons:
		var cells := _cells_around(polygon)
		for x in range(cells.position.x, cells.end.x):
			for y in range(cells.position.y, cells.end.y):
				if Geometry2D.is_point_in_polygon(_middle_of(Vector2i(x, y)), polygon):
					_grid.set_point_solid(Vector2i(x, y))


func cover(point: Vector2) -> bool:
	return _grid.is_in_boundsv(_cell_of(point)) and _grid.is_point_solid(_cell_of(point))


## For [member CallboardWorld.find_way].
func find_way(from: Vector3, to: Vector3) -> Array[Vector3]:
	var here := Vector2(from.x, from.y)
	var there := Vector2(to.x, to.y)
	if _is_clear(here, there):
		return [to]
	var way: Array[Vector3] = []
	var cells := _grid.get_id_path(_open_cell_near(here), _open_cell_near(there))
	for index in range(1, cells.size()):
		if not _is_clear(here, _middle_of(cells[index])):
			here = _middle_of(cells[index - 1])
			way.append(Vector3(here.x, here.y, from.z))
	if not cells.is_empty():
		way.append(to)
	return way


func _add(ground: Dictionary) -> void:
	for wall: Array in ground.get("walls", []):
		var corners := PackedVector2Array(wall.map(func(pos: Array) -> Vector2: return Vector2(pos[0], pos[1])))
		polygons.append(corners if wall.size() > 2 else Geometry2D.offset_polyline(corners, CELL * 0.6)[0])
	var origin: Array = ground.get("origin", [0, 0])
	var side: float = ground.get("cell", 1.0)
	var rows: Array = ground.get("grid", [])
	for row in rows.size():
		for run in RegEx.create_from_string("#+").search_all(rows[row]):
			var from := Vector2(origin[0], origin[1]) + Vector2(run.get_start(), row) * side
			var to := from + Vector2(run.get_string().length(), 1) * side
			polygons.append(PackedVector2Array([from, Vector2(to.x, from.y), to, Vector2(from.x, to.y)]))


func _cell_of(point: Vector2) -> Vector2i:
	return Vector2i((point / CELL).floor())


func _middle_of(cell: Vector2i) -> Vector2:
	return (Vector2(cell) + Vector2.ONE / 2.0) * CELL


func _cells_around(polygon: PackedVector2Array) -> Rect2i:
	var cells := Rect2i(_cell_of(polygon[0]), Vector2i.ZERO)
	for corner in polygon:
		cells = cells.expand(_cell_of(corner))
	return cells.grow(1)


## The service's idea of a wall's edge may differ from this grid's by a cell.
func _open_cell_near(point: Vector2) -> Vector2i:
	var cell := _cell_of(point).clamp(_grid.region.position + Vector2i.ONE, _grid.region.end - Vector2i(2, 2))
	for step: Vector2i in [Vector2i.ZERO, Vector2i.LEFT, Vector2i.RIGHT, Vector2i.UP, Vector2i.DOWN]:
		if not _grid.is_point_solid(cell + step):
			return cell + step
	return cell


func _is_clear(from: Vector2, to: Vector2) -> bool:
	var count := ceili(from.distance_to(to) / CELL * 2.0)
	for step in range(1, count):
		if cover(from.lerp(to, float(step) / count)):
			return false
	return true
