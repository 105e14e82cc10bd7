"""Gets a success from every route of a server that has the village, and holds each reply to the OpenAPI document.

Generated requests are mostly refused, so Schemathesis alone would check few of the replies that matter.
"""

import json
import sys
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import Request, urlopen

import jsonschema_rs

NAP = {
    "start": "manual",
    "roles": {"a": {"on_loss": "recast"}},
    "priority": 1000,
    "exits": [{"event": "bell", "if": "hour > 30", "to": "completed"}],
    "phases": [{"name": "nap", "play": {"a": {"wait": "10m"}}}],
}
NEVER = {**NAP, "roles": {"a": {"where": ["hour > 30", "a != a"]}}}
STORY = {"steps": [{"event": "scene_started"}, {"event": "scene_ended"}]}


class Tour:
    def __init__(self, url: str) -> None:
        self.url = url
        self.document = json.load(urlopen(f"{url}/openapi.json"))
        self.operations = {
            operation["operationId"]: (method.upper(), path, operation["responses"])
            for path, methods in self.document["paths"].items()
            for method, operation in methods.items()
        }
        self.unvisited = set(self.operations)
        self.validators: dict[str, Any] = {}
        self.replies = 0

    def call(
        self,
        operation: str,
        body: object = None,
        /,
        status: int | None = None,
        **params: object,
    ) -> Any:
        """Parameters that the path does not name go in the query. Without `status`, any success will do."""
        method, path, responses = self.operations[operation]
        for key, value in {"w": "village", **params}.items():
            if f"{{{key}}}" in path:
                path = path.replace(f"{{{key}}}", quote(str(value), safe=""))
                params.pop(key, None)
        data = (
            body
            if body is None or isinstance(body, bytes)
            else json.dumps(body).encode()
        )
        try:
            reply = urlopen(
                Request(f"{self.url}{path}?{urlencode(params)}", data, method=method)
            )
        except HTTPError as refusal:
            reply = refusal
        with reply:
            media = reply.headers.get_content_type()
            raw = b"" if media == "text/event-stream" else reply.read()
        assert reply.status == status or (status is None and reply.status < 300), (
            f"{operation}: {raw!r}"
        )
        if status is None:
            self.unvisited.discard(operation)
        return self.check(operation, responses[str(reply.status)], media, raw)

    def check(
        self, operation: str, response: dict[str, Any], media: str, raw: bytes
    ) -> Any:
        self.replies += 1
        if "$ref" in response:
            response = self.document["components"]["responses"][
                response["$ref"].split("/")[-1]
            ]
        if "content" not in response:
            assert not raw, f"{operation} has an undescribed body"
        schema = response.get("content", {media: {}})[media].get("schema", {})
        if "$ref" not in schema:
            return raw
        if schema["$ref"] not in self.validators:
            whole = {**schema, "components": self.document["components"]}
            self.validators[schema["$ref"]] = jsonschema_rs.Draft202012Validator(whole)
        value = json.loads(raw)
        for error in self.validators[schema["$ref"]].iter_errors(value):
            sys.exit(f"{operation}: at {error.instance_path}: {error.message[:500]}")
        return value


def look_around(tour: Tour) -> None:
    """Every read that needs no more than a world, and then each thing that those list."""
    for operation, (method, path, _) in tour.operations.items():
        if method == "GET" and "{" not in path.replace("{w}", ""):
            tour.call(operation)
    for entity in tour.call("list_entities")["entities"]:
        tour.call("get_entity", id=entity["id"])
        tour.call("list_believers", id=entity["id"])
    for npc in tour.call("list_entities", kind="npc")["entities"]:
        tour.call("explain_entity", id=npc["id"])
        tour.call("get_whereabouts", id=npc["id"])
    for scene in (
        tour.call("list_scenes")["scenes"]
        + tour.call("list_scenes", past="true", limit=50)["scenes"]
    ):
        tour.call("get_scene", id=scene["id"])
    for plot in tour.call("list_plots")["plots"]:
        tour.call("get_plot", name=plot["name"])
    for name in tour.call("get_content")["situations"]:
        tour.call("try_situation", tour.call("get_situation", name=name), name=name)
        tour.call("preview_cast", {"situation": name, "explain": True})
        item = {"section": "situations", "name": name}
        text = tour.call("get_item", section="situations", name=name)["text"]
        tour.call("try_draft", {"texts": [{**item, "text": text}]})


def edit(tour: Tour) -> None:
    text = json.dumps({"situations": {"doze": NAP}})
    draft = {"texts": [{"text": text}], "start": {"situation": "doze"}}
    tour.call("publish_draft", draft)
    taken = {"expect": [{"section": "situations", "name": "doze"}]}
    tour.call("publish_draft", taken, status=412)
    assert tour.call("get_files")["count"] == 1
    tour.call("write_files")


def steer(tour: Tour) -> None:
    call = tour.call
    call("put_situation", NAP, name="nap")
    call("post_content", {"situations": {"never": NEVER}})
    call("start_scene", {"situation": "never"}, status=409)
    scene = call("start_scene", {"situation": "nap"})
    (npc,) = scene["roles"]["a"]
    call("signal_scene", {"name": "bell"}, id=scene["id"])
    call("recast_scene", {"replace": npc}, id=scene["id"])
    call("cancel_scene", {}, id=scene["id"])
    call("commit_cast", {"situation": "nap", "roles": {"a": [npc]}})
    call("stop_scenes", {"situations": ["nap"]})
    expiring, withdrawn = (
        call("request_ticket", {"situation": "never"})["id"] for _ in range(2)
    )
    call("repin_ticket", {"pin": {"a": [npc]}}, id=expiring)
    call("withdraw_ticket", id=withdrawn)
    call("put_control", {"situations": ["nap"], "weight": 2}, name="mine")
    call("put_guard", {"entity": npc, "never": {"situations": ["nap"]}}, name="mine")
    call("put_watch", {"roles": {"a": {}}}, name="mine")
    call("put_story", STORY, name="mine")
    call("edit", {"changes": [{"kind": "emit", "name": "omen"}]})
    call("edit", {"if": "false"}, status=412)
    call(
        "post_changes",
        {
            "changes": [
                {"kind": "update", "id": npc, "embodied": True},
                {"kind": "remove", "id": "?"},
            ]
        },
    )
    call("step", {"dt": "20m"})
    call("get_step")
    call("get_ticket", id=expiring)
    call("get_watch", name="mine")
    call("sift", {"story": STORY})
    call("query", {"roles": {"a": {}}, "select": {"id": "a.id"}})
    plot = call("list_plots")["plots"][0]["name"]
    call("stop_plot", name=plot)
    call("start_plot", {}, name=plot)
    look_around(tour)
    for kind in ("control", "guard", "watch", "story"):
        call(f"delete_{kind}", name="mine")
    # The server watches this file, whose versions overrule the two that were put above.
    overruled = {name: {**NAP, "priority": 7} for name in ("nap", "never")}
    Path(sys.argv[2]).write_text(json.dumps({"situations": overruled}))
    call("list_events", kind="content_conflict", wait=60)
    for operation in ("restore_conflict", "dismiss_conflict"):
        call(operation, id=call("list_conflicts")["conflicts"][0]["id"])
    call("delete_situation", name="nap")
    call("delete_definition", section="situations", name="never")


def main() -> None:
    tour = Tour(sys.argv[1])
    for time in ("8h", "13h"):
        tour.call("step", {"time": time})
        look_around(tour)
    tour.call("skip_clock", {"dt": "7h"})
    edit(tour)
    steer(tour)
    tour.call("rehearse", {"for": "1h"})
    tour.call("stop_skip")
    tour.call("set_clock", {"paused": True})
    tour.call("fork_world", {"id": "fork"})
    tour.call("create_world", {"id": "loaded"})
    tour.call("load_world", tour.call("save_world"), w="loaded")
    tour.call("list_events", w="loaded", after=10**9, status=410)
    tour.call("delete_world", w="fork")
    assert not tour.unvisited, f"add these to the tour: {sorted(tour.unvisited)}"
    print(
        f"{tour.replies} replies from {len(tour.operations)} routes agree with the document"
    )


if __name__ == "__main__":
    main()
