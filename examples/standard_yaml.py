#!/usr/bin/env python3
"""Checks that PyYAML reads the examples and the starter as Callboard does: standard_yaml.py BINARY"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml  # type: ignore[import-untyped, unused-ignore]

ROOT = Path(__file__).resolve().parent.parent


def run(*args: str | Path) -> str:
    ran = subprocess.run(
        [sys.argv[1], *args], capture_output=True, text=True, check=False
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


def state(project: Path) -> str:
    """A hash of the world, which covers its definitions."""
    report = json.loads(run("simulate", project, "--for", "1s", "--json"))
    return str(report["runs"][0]["hash"])


def main() -> None:
    for name in ("examples/village", "examples/director", "api/src/authoring/starter"):
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(ROOT / name, Path(scratch, "copy"))
            for file in list(copy.rglob("*.yaml")):
                document = yaml.safe_load(file.read_text(encoding="utf-8"))
                file.with_suffix(".json").write_text(json.dumps(document))
                file.unlink()
            assert state(copy) == state(ROOT / name), f"{name} has another meaning"
            if (copy / "scenarios").exists():
                run("test", copy)
    print("ok: the examples are standard YAML")


if __name__ == "__main__":
    main()
