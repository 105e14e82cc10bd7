"""Plays a scene through a generated client. `run` makes `callboard_client`."""

import json
import sys
from io import BytesIO
from pathlib import Path
from typing import TypeVar

from callboard_client import AuthenticatedClient, models
from callboard_client.api.content import post_content
from callboard_client.api.entities import get_entity
from callboard_client.api.play import start_scene, step
from callboard_client.api.worlds import create_world, load_world, save_world
from callboard_client.types import File

T = TypeVar("T")
WORLD = "python"
client = AuthenticatedClient(sys.argv[1], token="not-checked-by-this-server")


def reply(answer: T | models.Problem | None) -> T:
    assert answer is not None and not isinstance(answer, models.Problem), answer
    return answer


def take_step(request: models.StepRequest) -> models.StepReply:
    return reply(step.sync(WORLD, client=client, body=request))


reply(create_world.sync(client=client, body=models.NewWorld(id=WORLD)))
content = models.Document.from_dict(json.loads(Path("content.json").read_text()))
reply(post_content.sync(WORLD, client=client, body=content))

coins = models.UpdateChangeAttrs()
coins["coin"] = 3
ada, bo = models.EntitySpec(id="ada", embodied=True), models.EntitySpec(id="bo")
take_step(
    models.StepRequest(
        changes=[
            models.PutChange(kind="put", entity=ada),
            models.PutChange(kind="put", entity=bo),
            models.UpdateChange(kind="update", id="ada", attrs=coins),
        ]
    )
)

start = models.StartRequest(situation="greeting")
scene = reply(start_scene.sync(WORLD, client=client, body=start))
assert scene.roles["host"] == ["ada"]
action = take_step(models.StepRequest(dt=1)).assignments[0].actions[0]
assert action.args["whom"] == "bo"

report = models.Report(action=action.id, status="succeeded")
events = take_step(models.StepRequest(dt=1, reports=[report])).events
[ended] = [event for event in events if isinstance(event, models.SceneEndedEvent)]
assert (ended.outcome, ended.roles["guest"]) == ("completed", ["bo"])

save = reply(save_world.sync(WORLD, client=client)).payload.read()
reply(load_world.sync(WORLD, client=client, body=File(BytesIO(save))))
attrs = reply(get_entity.sync(WORLD, "bo", client=client)).attrs
assert attrs and attrs["coin"] == 1
print("The Python client played a scene.")
