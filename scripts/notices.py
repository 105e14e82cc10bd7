"""Prints the licences of the crates that the server and the C library are built from, and of the console's scripts.

It fails if one cannot be had under a permissive licence. With --check it prints nothing.
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

SHIPPED = ["callboard", "callboard-ffi"]
PERMISSIVE = {
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "CC0-1.0",
    "CDLA-Permissive-2.0",
    "ISC",
    "MIT",
}
PERMISSIVE |= {"0BSD", "MIT-0", "Unicode-3.0", "Unlicense", "Zlib"}
NOTICE = re.compile(r"(licen[cs]e|copying|copyright|notice|unlicense)", re.IGNORECASE)
BUNDLED = Path(__file__).parent / "../api/console/src/vendor/codemirror.LICENSE.txt"


def is_permissive(expression: str) -> bool:
    """Whether an SPDX expression can be met with permissive licences alone."""
    while inner := re.search(r"\(([^()]*)\)", expression):
        expression = expression.replace(
            inner[0], "MIT" if is_permissive(inner[1]) else "other"
        )
    choices = re.split(r" OR |/", expression)
    return any(
        all(part.split()[0] in PERMISSIVE for part in choice.split(" AND "))
        for choice in choices
    )


def cargo(*args: str) -> str:
    return subprocess.run(
        ["cargo", *args, "--locked"], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def shipped() -> list[dict[str, Any]]:
    roots = [arg for name in SHIPPED for arg in ("-p", name)]
    tree = cargo(
        "tree",
        *roots,
        "--target",
        "all",
        "-e",
        "normal,no-proc-macro",
        "--prefix",
        "none",
    )
    used = {tuple(line.split()[:2]) for line in tree.splitlines()}
    packages = json.loads(cargo("metadata", "--format-version", "1"))["packages"]
    return [
        package
        for package in packages
        if package["source"] and (package["name"], f"v{package['version']}") in used
    ]


def main() -> None:
    assert not is_permissive("MPL-2.0+") and not is_permissive(
        "(MIT OR ISC) AND LGPL-2.1-only"
    )
    crates = shipped()
    refused = [
        f"{one['name']}: {one['license']}"
        for one in crates
        if not is_permissive(one["license"] or "none")
    ]
    bundled = BUNDLED.read_text()
    scripts = re.findall(r"^== (.+): (.+)$", bundled, re.MULTILINE)
    assert scripts, f"{BUNDLED} lists no package"
    refused += [
        f"{name}: {terms}" for name, terms in scripts if not is_permissive(terms)
    ]
    if refused:
        sys.exit("These have no permissive licence:\n" + "\n".join(refused))
    if "--check" in sys.argv:
        return
    users: dict[str, list[str]] = {}
    print("Callboard is built from these crates. Their notices follow the list.\n")
    for crate in crates:
        name, folder = (
            f"{crate['name']} {crate['version']}",
            Path(crate["manifest_path"]).parent,
        )
        print(f"{name}: {crate['license']}, {crate['repository'] or 'no repository'}")
        # Some bundle C code that has a licence of its own.
        for file in sorted(folder.rglob("*")):
            if file.is_file() and NOTICE.match(file.name) and file.suffix != ".rs":
                users.setdefault(file.read_text(errors="replace").strip(), []).append(
                    name
                )
    for text, names in users.items():
        print(f"\n{'=' * 80}\n{', '.join(dict.fromkeys(names))}\n\n{text}")
    print(
        f"\n{'=' * 80}\nThe console's editor is built from these packages.\n\n{bundled}"
    )


if __name__ == "__main__":
    main()
