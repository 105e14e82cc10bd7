class_name CallboardSpace
extends RefCounted
## Between Callboard's positions and those of nodes.
##
## A position is a [Vector3] with the ground in x and y, and [constant Vector3.INF] for nowhere.
## In 3D, the ground is Godot's x and z.

var pixels_per_unit := 1.0


## From a list of two or three coordinates, or null.
static func from_json(pos: Variant) -> Vector3:
	return Vector3(pos[0], pos[1], pos[2] if pos.size() > 2 else 0.0) if pos is Array else Vector3.INF


static func to_json(pos: Vector3) -> Array[float]:
	return [pos.x, pos.y, pos.z]


func to_2d(pos: Vector3) -> Vector2:
	return Vector2(pos.x, pos.y) * pixels_per_unit


func to_3d(pos: Vector3) -> Vector3:
	return Vector3(pos.x, pos.z, pos.y)


## `height` is for a node in 2D, which has none of its own.
func pos_of(node: Node, height := 0.0) -> Vector3:
	if node is Node2D and node.is_inside_tree():
		var flat: Vector2 = node.global_position / pixels_per_unit
		return Vector3(flat.x, flat.y, height)
	return to_3d(node.global_position) if node is Node3D and node.is_inside_tree() else Vector3.INF


func place(node: Node, pos: Vector3) -> void:
	if node is Node2D:
		node.global_position = to_2d(pos)
	elif node is Node3D:
		node.global_position = to_3d(pos)
