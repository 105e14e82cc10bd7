"""Simulated power cuts under a server on SQLite: `power_cuts.py BINARY [CUTS]`. It needs Linux and a C compiler.

The server ends at a seeded write or sync. Of what had not been synced, none or some pages are then kept.
"""

import http.client
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
PAGE = 4096
NEVER = 10**9
DT = 7


class PowerCut(Exception):
    pass


class Node:
    def __init__(self, address: str) -> None:
        self.connection = http.client.HTTPConnection(address, timeout=60)

    def call(self, path: str, body: object = None, media: str = "json") -> Any:
        text = body if body is None or isinstance(body, bytes) else json.dumps(body)
        try:
            method = "GET" if body is None else "POST"
            self.connection.request(
                method,
                f"/v1/worlds{path}",
                text,
                {"Content-Type": f"application/{media}"},
            )
            reply = self.connection.getresponse()
            answer = json.loads(reply.read())
        except (ConnectionError, http.client.HTTPException) as error:
            raise PowerCut from error
        assert reply.status < 300, answer
        return answer


@contextmanager
def serve(binary: str, folder: Path, durability: str, cut_at: int) -> Iterator[Node]:
    command = [
        binary,
        "serve",
        "--listen",
        "127.0.0.1:0",
        "--db",
        f"{folder}/cut.db",
        "--durability",
        durability,
    ]
    shim = {
        "LD_PRELOAD": f"{folder}/shim.so",
        "POWER_CUT_AT": str(cut_at),
        "CALLBOARD_LOG": "error",
    }
    with subprocess.Popen(
        command, env=os.environ | shim, stdout=subprocess.PIPE, text=True
    ) as server:
        assert server.stdout
        try:
            ready = server.stdout.readline()
            if not ready:
                raise PowerCut
            yield Node(ready.strip().split("//")[1])
        except PowerCut:
            assert server.wait() == 77, "the server ended by itself"
            raise
        finally:
            server.terminate()


def diary(seq: int) -> str:
    """Large enough for checkpoints and snapshots to come often."""
    return random.Random(seq).randbytes(15_000).hex()


def drop_unsynced(folder: Path, rng: random.Random) -> None:
    share = rng.choice([0, 0, 0.5, 0.98])
    for name in ["cut.db", "cut.db-wal"]:
        file, synced = folder / name, folder / f"{name}.synced"
        written, disk = (
            path.read_bytes() if path.exists() else b"" for path in (file, synced)
        )
        left = bytearray(disk)
        for start in range(0, len(written), PAGE):
            if rng.random() < share:
                left.extend(bytes(max(0, start - len(left))))
                page = written[start : start + PAGE]
                left[start : start + len(page)] = page
        file.write_bytes(left)
        synced.write_bytes(left)
    (folder / "cut.db-shm").unlink(missing_ok=True)


def check(node: Node, least: int, most: int) -> int:
    """The world is whole, and at a step within those. Gives that step."""
    world = node.call("/town")
    seq: int = world["seq"]
    assert least <= seq <= most, (
        f"step {seq} is stored, and it should be from {least} to {most}"
    )
    assert world["time"] == DT * seq
    assert seq == 0 or node.call("/town/entities/ada")["attrs"]["diary"] == diary(seq)
    return seq


def play(binary: str, folder: Path, durability: str, cuts: int) -> int:
    """Gives the number of acknowledged steps that were lost."""
    subprocess.run(
        [
            "cc",
            "-shared",
            "-fPIC",
            "-o",
            folder / "shim.so",
            HERE / "power_cut.c",
            "-ldl",
        ],
        check=True,
    )
    with serve(binary, folder, durability, NEVER) as node:
        node.call("", {"id": "town"})
        node.call("/town/content", (HERE / "fixtures/town.yaml").read_bytes(), "yaml")
        node.call("/town/content", {"attributes": {"diary": {"type": "text"}}})
    (folder / "cut.db-wal.synced").unlink(missing_ok=True)
    rng, acknowledged, on_disk, lost = random.Random(durability), 0, 0, 0
    for cut_at in [rng.randint(1, rng.choice([60, 600, 4000])) for _ in range(cuts)] + [
        NEVER
    ]:
        try:
            with serve(binary, folder, durability, cut_at) as node:
                on_disk = check(
                    node,
                    acknowledged if durability == "full" else on_disk,
                    acknowledged + 1,
                )
                lost, acknowledged = lost + max(0, acknowledged - on_disk), on_disk
                while cut_at != NEVER:
                    change = {
                        "kind": "update",
                        "id": "ada",
                        "attrs": {"diary": diary(acknowledged + 1)},
                    }
                    node.call(
                        "/town/step",
                        {"seq": acknowledged + 1, "dt": DT, "changes": [change]},
                    )
                    acknowledged += 1
        except PowerCut:
            drop_unsynced(folder, rng)
    print(
        f"{durability}: {cuts} power cuts, {acknowledged} steps, {lost} acknowledged steps lost"
    )
    return lost


def main() -> None:
    binary, cuts = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 30
    for durability in ["full", "relaxed"]:
        with tempfile.TemporaryDirectory() as folder:
            lost = play(binary, Path(folder), durability, cuts)
        assert durability == "full" or lost > 0, "no cut has dropped anything"


if __name__ == "__main__":
    main()
