extends RefCounted
## The world's walls, in its units, and the game's own way of walking round them.

const CELL := 0.5
## Room to walk round the outermost wall, in cells.
const MARGIN := 4

var rectangles: Array[Rect2] = []

var _grid := AStarGrid2D.new()


func _init(corners: Array) -> void:
	var region := Rect2i()
	for wall: Array in corners:
		rectangles.append(Rect2(wall[0][0], wall[0][1], 0, 0).expand(Vector2(wall[1][0], wall[1][1])))
		region = region.merge(_cells_of(rectangles.back()))
	_grid.region = region.grow(MARGIN)
	_grid.diagonal_mode = AStarGrid2D.DIAGONAL_MODE_ONLY_IF_NO_OBSTACLES
	_grid.update()
	for wall in rectangles:
		_grid.fill_solid_region(_cells_of(wall))


func cover(point: Vector2) -> bool:
	return _grid.is_in_boundsv(_cell_of(point)) and _grid.is_point_solid(_cell_of(point))


## For [member CallboardWorld.find_way].
func find_way(from: Vector3, to: Vector3) -> Array[Vector3]:
	var here := Vector2(from.x, from.y)
	var there := Vector2(to.x, to.y)
	if rectangles.any(func(wall: Rect2) -> bool: return wall.grow(-0.1).has_point(there)):
		return []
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


func _cell_of(point: Vector2) -> Vector2i:
	return Vector2i((point / CELL).floor())


func _middle_of(cell: Vector2i) -> Vector2:
	return (Vector2(cell) + Vector2.ONE / 2.0) * CELL


func _cells_of(wall: Rect2) -> Rect2i:
	return Rect2i(_cell_of(wall.position), Vector2i.ZERO).expand(Vector2i((wall.end / CELL).ceil()))


## A point on a wall's very edge may count as within it.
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
