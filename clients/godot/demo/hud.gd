extends CanvasLayer
## The clock, the scenes in sight, the keys, and the latest news.

const DAYS: Array[String] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
const KEYS := "Arrows walk · E steal · G cards · B buy a round · Z sleep · 1-4 speed · F5 save · F9 load · C console"

var world: CallboardWorld

var _status := _add_label(Control.PRESET_TOP_LEFT, 17)
var _news := _add_label(Control.PRESET_CENTER_TOP, 20)
var _news_left := 0.0


func _ready() -> void:
	_add_label(Control.PRESET_CENTER_BOTTOM, 15).text = KEYS


func _process(delta: float) -> void:
	_news_left -= delta
	_news.get_parent().visible = _news_left > 0.0
	var minutes := floori(world.time / 60.0)
	var day := DAYS[floori(minutes / 1440.0) % 7]
	var lines: Array[String] = [
		"%s %02d:%02d   ×%d" % [day, floori(minutes / 60.0) % 24, minutes % 60, world.time_scale]
	]
	for body in world.bodies.all():
		var phase := "%s: %s" % [body.assignment.get("situation"), body.assignment.get("phase")]
		if body.assignment.get("scene") and phase.replace("_", " ") not in lines:
			lines.append(phase.replace("_", " "))
	if world.trouble:
		lines.append(str(world.trouble))
	_status.text = "\n".join(lines)


func announce(news: String, seconds := 4.0) -> void:
	_news.text = news
	_news_left = seconds


func _add_label(where: Control.LayoutPreset, size: int) -> Label:
	var box := StyleBoxFlat.new()
	box.bg_color = Color(0.1, 0.09, 0.08, 0.75)
	box.set_content_margin_all(8.0)
	box.set_corner_radius_all(6)
	var panel := PanelContainer.new()
	panel.add_theme_stylebox_override("panel", box)
	panel.set_anchors_and_offsets_preset(where, Control.PRESET_MODE_MINSIZE, 12)
	if where != Control.PRESET_TOP_LEFT:
		panel.grow_horizontal = Control.GROW_DIRECTION_BOTH
	if where == Control.PRESET_CENTER_BOTTOM:
		panel.grow_vertical = Control.GROW_DIRECTION_BEGIN
	var label := Label.new()
	label.add_theme_font_size_override("font_size", size)
	panel.add_child(label)
	add_child(panel)
	return label
