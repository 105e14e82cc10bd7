#!/usr/bin/env python3
"""An outside director that paces tension: build, peak, rest, and round again. It uses HTTP alone.

    callboard serve --listen 127.0.0.1:8080 --db camp.db &
    examples/director/pace.py http://127.0.0.1:8080 camp --play 12

With --play it makes the world from camp.yaml and stands in for the game's clock. Without it, it follows a world
that something else is stepping. It sends CALLBOARD_TOKEN if that is set.
"""

import argparse
import json
import os
import sys
import time
import urllib.error
import urllib.parse
import urllib.request
import uuid
from pathlib import Path
from typing import Any

Json = dict[str, Any]

PEAK_AT = 4.0  # the tension at which the climax is called for; each tense scene adds 1
HALF_LIFE = 3600.0  # of tension, in game seconds
CALM_AT = 1.0  # the tension at which the rest is over
PROTECTED = "kid"


class World:
    """One world's routes."""

    def __init__(self, server: str, name: str) -> None:
        self.worlds = f"{server.rstrip('/')}/v1/worlds"
        self.name = name

    def send(
        self, method: str, url: str, body: bytes | None, media: str = "application/json"
    ) -> Json:
        """Tries again if the connection fails. The key makes that safe for a director's writes."""
        headers = {"Content-Type": media, "Idempotency-Key": str(uuid.uuid4())}
        if token := os.environ.get("CALLBOARD_TOKEN"):
            headers["Authorization"] = f"Bearer {token}"
        for pause in (0.2, 1, 5):
            try:
                with urllib.request.urlopen(
                    urllib.request.Request(url, body, headers, method=method)
                ) as reply:
                    return dict(json.load(reply))
            except urllib.error.HTTPError as refusal:
                sys.exit(f"{method} {url}: {refusal.read().decode()}")
            except OSError:
                time.sleep(pause)
        sys.exit(f"{url} does not answer")

    def url(self, path: str) -> str:
        return f"{self.worlds}/{urllib.parse.quote(self.name, safe='')}/{path}"

    def get(self, path: str) -> Json:
        return self.send("GET", self.url(path), None)

    def write(self, path: str, body: Json, method: str = "POST") -> Json:
        return self.send(method, self.url(path), json.dumps(body).encode())

    def create(self, content: Path) -> None:
        self.send(
            "POST", self.worlds, json.dumps({"id": self.name, "seed": 1}).encode()
        )
        self.send("POST", self.url("content"), content.read_bytes(), "application/yaml")


class Pacer:
    """Follows the events, and moves from one beat to the next."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.cursor = world.get("events?last=0")["cursor"]
        self.tension = 0.0
        self.now = self.clock()
        self.ticket: str | None = None
        self.climax: str | None = None
        self.beat = ""
        world.write(
            f"guards/spare_{PROTECTED}",
            {"entity": PROTECTED, "never": {"tags": ["lethal"]}},
            "PUT",
        )
        self.build()

    def clock(self) -> float:
        answer = self.world.write("queries", {"select": {"now": "time"}})
        return float(answer["rows"][0]["values"]["now"])

    def enter(self, beat: str, tense: Json) -> None:
        self.beat = beat
        self.world.write("controls/pace", {"tags": ["tense"], **tense}, "PUT")
        self.world.write(
            "edits",
            {"changes": [{"kind": "emit", "name": "beat", "args": {"beat": beat}}]},
        )
        print(
            f"{self.now / 3600:5.1f} h  {beat:5}  tension {self.tension:.1f}",
            flush=True,
        )

    def build(self) -> None:
        self.enter("build", {"weight": 3})

    def peak(self) -> None:
        """No more quarrels begin, and the angriest miner is sent to a showdown."""
        self.enter("peak", {"enabled": False})
        angriest = {
            "roles": {"x": {"where": f"x.id != '{PROTECTED}'", "score": "x.temper"}},
            "mode": "best",
        }
        hotheads = [
            row["roles"]["x"] for row in self.world.write("queries", angriest)["rows"]
        ]
        ticket = {
            "situation": "showdown",
            "pin": {"hothead": hotheads},
            "priority": 10,
            "within": "30m",
        }
        self.ticket = self.world.write("tickets", ticket)["id"]

    def rest(self) -> None:
        self.enter("rest", {"enabled": False})
        self.world.write("stops", {"tags": ["tense"]})

    def cool(self, until: float) -> None:
        self.tension *= 0.5 ** (max(until - self.now, 0) / HALF_LIFE)
        self.now = max(until, self.now)

    def hear(self, event: Json) -> None:
        self.cool(event["time"])
        if event["kind"] == "scene_ended" and event["scene"] == self.climax:
            self.rest()
        elif event["kind"] == "scene_ended":
            self.tension += (
                "tense" in self.world.get(f"scenes/{event['scene']}")["tags"]
            )
        elif event["ticket"] == self.ticket and event["kind"] == "ticket_cast":
            self.climax = event["scene"]
        elif event["ticket"] == self.ticket:
            self.rest()

    def poll(self, wait: int) -> None:
        kinds = "kind=scene_ended&kind=ticket_cast&kind=ticket_expired"
        page = self.world.get(f"events?after={self.cursor}&{kinds}&wait={wait}")
        self.cursor = page["cursor"]
        for event in page["events"]:
            self.hear(event)
        if page["next"] is None:
            self.cool(self.clock())
        if self.beat == "build" and self.tension >= PEAK_AT:
            self.peak()
        elif self.beat == "rest" and self.tension <= CALM_AT:
            self.build()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("server")
    parser.add_argument("world")
    parser.add_argument(
        "--play",
        type=int,
        metavar="HOURS",
        help="make the world, and play it for so many game hours",
    )
    args = parser.parse_args()
    world = World(args.server, args.world)
    if args.play is not None:
        world.create(Path(__file__).with_name("camp.yaml"))
    pacer = Pacer(world)
    while args.play is None:
        pacer.poll(wait=5)
    for now in range(300, args.play * 3600 + 1, 300):
        world.write("step", {"time": now})
        pacer.poll(wait=0)


if __name__ == "__main__":
    main()
