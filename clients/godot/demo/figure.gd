extends RefCounted
## Drawing a person, and a line of text.

const SKIN := Color(0.96, 0.8, 0.65)
const INK := Color(0.13, 0.11, 0.1)


static func person(on: CanvasItem, coat: Color, facing: Vector2, size: float) -> void:
	var side := facing.orthogonal() * size
	on.draw_circle(Vector2(1, 3), size * 1.1, Color(0, 0, 0, 0.2), true, -1.0, true)
	for hand: Vector2 in [side, -side]:
		on.draw_circle(hand * 0.85 + facing * size * 0.6, size * 0.3, SKIN, true, -1.0, true)
	on.draw_circle(Vector2.ZERO, size, coat, true, -1.0, true)
	on.draw_circle(Vector2.ZERO, size, coat.darkened(0.5), false, 1.2, true)
	on.draw_circle(facing * size * 0.3, size * 0.55, SKIN, true, -1.0, true)
	on.draw_circle(facing * size * 0.08, size * 0.48, coat.darkened(0.7), true, -1.0, true)


## `at` is the middle of its baseline.
static func label(on: CanvasItem, at: Vector2, text: String, size: int, colour: Color) -> void:
	var font := ThemeDB.fallback_font
	var start := at - Vector2(font.get_string_size(text, HORIZONTAL_ALIGNMENT_LEFT, -1, size).x / 2.0, 0)
	on.draw_string_outline(font, start, text, HORIZONTAL_ALIGNMENT_LEFT, -1, size, 3, Color(INK, 0.7 * colour.a))
	on.draw_string(font, start, text, HORIZONTAL_ALIGNMENT_LEFT, -1, size, colour)


static func bubble(on: CanvasItem, tip: Vector2, text: String) -> void:
	var font := ThemeDB.fallback_font
	var size := font.get_string_size(text, HORIZONTAL_ALIGNMENT_LEFT, -1, 15)
	var box := StyleBoxFlat.new()
	box.bg_color = Color.WHITE
	box.set_corner_radius_all(8)
	on.draw_style_box(box, Rect2(tip - Vector2(size.x / 2.0 + 9, size.y + 14), size + Vector2(18, 6)))
	on.draw_colored_polygon([tip, tip + Vector2(-6, -9), tip + Vector2(6, -9)], Color.WHITE)
	on.draw_string(font, tip - Vector2(size.x / 2.0, 16), text, HORIZONTAL_ALIGNMENT_LEFT, -1, 15, INK)
