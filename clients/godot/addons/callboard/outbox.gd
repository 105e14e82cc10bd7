class_name CallboardOutbox
extends RefCounted
## What the next step will carry.

var changes: Array[Dictionary] = []
var reports: Array[Dictionary] = []
var messages: Array[Dictionary] = []


## Whether a change removes or releases an entity. The world says no more of such a one.
static func takes_away(change: Dictionary) -> bool:
	return change.get("kind") == "remove" or is_same(change.get("embodied"), false)


func is_empty() -> bool:
	return changes.is_empty() and reports.is_empty() and messages.is_empty()


func ids_taken_away() -> Array:
	return changes.filter(takes_away).map(func(change: Dictionary) -> Variant: return change.get("id"))


## Takes back what a refused step had, ahead of all that has been queued since.
func put_back(refused: CallboardOutbox) -> void:
	changes.assign(refused.changes + changes)
	reports.assign(refused.reports + reports)
	messages.assign(refused.messages + messages)


## Drops what a problem's diagnostics point at. `moves` changes stood ahead of these in the step.
func drop_mistakes(problem: CallboardReply, moves: int) -> void:
	if problem.status in [400, 413]:
		# It could not be read at all, and would hold up every later step.
		if changes.is_empty() and messages.is_empty():
			reports.clear()
		changes.clear()
		messages.clear()
	var wrong: Dictionary[String, bool] = {}
	for diagnostic: Dictionary in problem.json.get("diagnostics", []):
		wrong["/".join(str(diagnostic.get("path")).split("/").slice(1, 3))] = true
	for list_name: String in ["changes", "reports", "messages"]:
		var list: Array[Dictionary] = get(list_name)
		for index in range(list.size() - 1, -1, -1):
			if wrong.has("%s/%d" % [list_name, index + (moves if list_name == "changes" else 0)]):
				list.remove_at(index)
