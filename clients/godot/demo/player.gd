extends Node2D
## The player, who walks with the arrow keys and slides along walls.

const Figure := preload("figure.gd")
const Map := preload("map.gd")
## In pixels a second. A villager who runs is faster.
const SPEED := 220.0

var map: Map
var may_move := true

var _facing := Vector2.UP


func _process(delta: float) -> void:
	var stride := Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down") * SPEED * delta
	if not may_move or stride == Vector2.ZERO:
		return
	_facing = stride.normalized()
	# In short steps, so that a slow frame does not carry the player through a wall.
	var count := ceili(stride.length() / 4.0)
	for _step in count:
		for part: Vector2 in [Vector2(stride.x / count, 0), Vector2(0, stride.y / count)]:
			if not map.is_wall(position + part):
				position += part
	queue_redraw()


func _draw() -> void:
	Figure.person(self, Color(0.85, 0.2, 0.2), _facing, 10.0)
	Figure.label(self, Vector2(0, 26), "You", 11, Color(1, 0.85, 0.3))
