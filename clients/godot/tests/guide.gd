extends "suite.gd"
## Run in a new project that has only the add-on and what docs/games.md says to write.


func run() -> void:
	var scene := Node2D.new()
	scene.set_script(load("res://main.gd"))
	root.add_child(scene)
	var labels := scene.find_children.bind("*", "Label", true, false)
	await until("a villager on the screen", func() -> bool: return labels.call().size() == 1)
	var label: Label = labels.call()[0]
	await until("her to walk to the well", func() -> bool: return label.global_position == Vector2(20, 10) * 16)
	await until("her to speak", func() -> bool: return "Good morning" in label.text)
	await until("her to walk back", func() -> bool: return label.global_position.x < 19 * 16)
