#!/usr/bin/env python3
"""Checks that PyYAML reads all our YAML as Callboard does: standard_yaml.py BINARY

Each piece of YAML is given to Callboard twice: as it is written, and as the JSON that
PyYAML makes of it. Both must have the same mistakes, and make the same world.
"""

import json
import re
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import-untyped, unused-ignore]

ROOT = Path(__file__).resolve().parent.parent
VILLAGE = ROOT / "examples/village"

# A fenced block, or the body of a curl line.
EXAMPLE = re.compile(r"```yaml\n(.*?)```|--data-binary '\n(.*?)'", re.DOTALL)


@dataclass
class Case:
    name: str
    # The YAML under test, which is read as one project.
    texts: list[str]
    # Content that it builds on.
    paths: list[Path] = field(default_factory=list)
    earlier: dict[str, Any] = field(default_factory=dict)
    # Test fixtures may be templates, or content for an earlier release.
    may_have_errors: bool = False


def callboard(*args: str | Path) -> tuple[bool, Any]:
    command = [sys.argv[1], *args, "--json"]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ran.stdout, ran.stderr
    return ran.returncode == 0, json.loads(ran.stdout)


def reading(case: Case, texts: list[str], suffix: str) -> dict[str, Any]:
    """What Callboard makes of the texts. A world's hash covers its definitions."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "earlier.json").write_text(json.dumps(case.earlier))
        for number, text in enumerate(texts):
            Path(scratch, f"{number:03}{suffix}").write_text(text, encoding="utf-8")
        paths = [*case.paths, Path(scratch)]
        ok, checked = callboard("check", *paths)
        mistakes = sorted(
            f"{d['path']}: {d['message']}" for d in checked["diagnostics"]
        )
        found = {"ok": ok, "mistakes": mistakes}
        if ok:
            _, report = callboard("simulate", *paths, "--for", "1s")
            found["hash"] = report["runs"][0]["hash"]
            # Scenarios are no part of a world, and show their meaning by passing.
            if any("scenarios" in yaml.safe_load(text) for text in case.texts):
                found["ok"], _ = callboard("test", *paths)
        return found


def fault(case: Case) -> str | None:
    try:
        as_json = [json.dumps(yaml.safe_load(text)) for text in case.texts]
    except yaml.YAMLError as error:
        return f"PyYAML refuses it: {error}"
    ours, theirs = reading(case, case.texts, ".yaml"), reading(case, as_json, ".json")
    if ours != theirs:
        return f"Callboard reads {ours}, and PyYAML {theirs}"
    if not ours["ok"] and not case.may_have_errors:
        return f"it has a mistake, or a scenario that fails: {ours['mistakes']}"
    return None


def project(name: str, folder: Path) -> Case:
    texts = [file.read_text("utf-8") for file in sorted(folder.rglob("*.yaml"))]
    return Case(name, texts, paths=sorted(folder.rglob("*.csv")))


def files() -> Iterator[Case]:
    """Each YAML file outside the projects in `examples`, by itself."""
    command = [
        "git",
        "ls-files",
        "*.yaml",
        "*.yml",
        ":!examples",
        ":!api/tests/generated",
    ]
    for name in subprocess.check_output(command, cwd=ROOT, text=True).splitlines():
        yield Case(name, [(ROOT / name).read_text("utf-8")], may_have_errors=True)


def without(content: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
    """The content, less what `later` defines again."""
    left: dict[str, Any] = {}
    for section, items in content.items():
        again = later.get(section, [])
        if isinstance(items, dict):
            left[section] = {k: v for k, v in items.items() if k not in again}
        else:
            ids = {item["id"] for item in again if "id" in item}
            left[section] = [item for item in items if item.get("id") not in ids]
    return left


def examples(page: Path, paths: list[Path]) -> Iterator[Case]:
    """A page's examples, each of which may build on those above it."""
    source = page.read_text("utf-8")
    earlier: dict[str, Any] = {}
    for match in EXAMPLE.finditer(source):
        text = match[1] or match[2]
        if re.search("^roles:", text, re.MULTILINE):
            text = "situations:\n  example:\n" + textwrap.indent(text, "    ")
        line = source.count("\n", 0, match.start()) + 1
        try:
            document = yaml.safe_load(text)
        except yaml.YAMLError:
            document = {}  # `fault` reports it.
        earlier = without(earlier, document)
        yield Case(f"{page.relative_to(ROOT)}:{line}", [text], paths, dict(earlier))
        if "scenarios" not in document:
            for section, items in document.items():
                if isinstance(items, dict):
                    earlier[section] = earlier.get(section, {}) | items
                else:
                    earlier[section] = earlier.get(section, []) + items


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        starter = Path(scratch, "starter")
        subprocess.run([sys.argv[1], "new", starter], capture_output=True, check=True)
        cases = [project("the starter project", starter), *files()]
        for folder in sorted((ROOT / "examples").iterdir()):
            if any(folder.rglob("*.yaml")):
                cases.append(project(f"examples/{folder.name}", folder))
        builds_on = {"README.md": [VILLAGE], "scenarios.md": [starter]}
        for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
            cases += examples(page, builds_on.get(page.name, []))
        faults = [f"{case.name}: {found}" for case in cases if (found := fault(case))]
    if faults:
        sys.exit("\n".join(faults))
    print(f"ok: {len(cases)} projects, files and examples are standard YAML")


if __name__ == "__main__":
    main()
