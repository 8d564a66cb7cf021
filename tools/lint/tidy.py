"""tidy.py BUILD FILE...: clang-tidy on each file.

Most of its time goes to the standard headers, so like files are first checked as one text. If that reports
anything, or does not compile, the files that it blames are checked singly, and that is their verdict. The
others are joined again.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from bisect import bisect_left
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MOST_FILES = 16
REFUSED_FLAGS = {"-fno-crossjumping"}
# Without it, a file that lacks an #include does not compile.
PRECOMPILED_HEADER = re.compile(r' (?:-Xclang )?-include(?:-pch)? (?:-Xclang )?(?:"[^"]*|\S*)cmake_pch\S*')
# Files that differ only in these can be joined.
JOINABLE_FLAG = re.compile(r"-[IDOW]|-isystem|-fPI[CE]")
EXTRA_FLAGS = [
    "-fdelayed-template-parsing",  # parsing only the templates that are used nearly halves the time
    "-Wno-delayed-template-parsing-in-cxx20",
    "-Wno-unknown-warning-option",
    "-Wno-ignored-optimization-argument",
]

# clang-format starts each declaration of a namespace in the first column.
DECLARATION = re.compile(
    r"^(?:(?:struct|class|enum class|enum|using) (\w+)|[\w\[][^\n=({]*?[ *&](\w+)(?:[({\[;]| =))", re.MULTILINE
)


@dataclass
class Unit:
    file: Path
    flags: list[str]
    names: set[str]


Group = list[Unit]


def flags_of(command: str) -> list[str]:
    words = shlex.split(PRECOMPILED_HEADER.sub("", command).replace(" -isystem ", " -isystem"))
    return [word for word in words[1 : words.index("-o")] if word not in REFUSED_FLAGS] + EXTRA_FLAGS


def declared_names(file: Path) -> set[str]:
    return {kind or other for kind, other in DECLARATION.findall(file.read_text())} - {"namespace"}


def area_of(file: Path) -> Path:
    """The folder within which files are joined: the nearest with a .clang-tidy, or one just below the root."""
    configured = next(folder for folder in file.parents if (folder / ".clang-tidy").exists())
    if configured != ROOT:
        return configured
    top = ROOT / file.relative_to(ROOT).parts[0]
    # Tests open whole namespaces, whose names then clash with those of other folders.
    return file.parent if top.name == "tests" else top


def macros_of(unit: Unit) -> dict[str, str]:
    return {flag.partition("=")[0]: flag for flag in unit.flags if flag.startswith("-D")}


def can_join(one: Unit, other: Unit) -> bool:
    def fixed(unit: Unit) -> list[str]:
        return [flag for flag in unit.flags if not JOINABLE_FLAG.match(flag)]

    if not one.names.isdisjoint(other.names) or fixed(one) != fixed(other):
        return False
    return all(macros_of(other).get(name, flag) == flag for name, flag in macros_of(one).items())


def groups_of(build: Path, files: set[Path]) -> list[Group]:
    areas: dict[Path, list[Group]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"]).resolve()
        if file not in files:
            continue
        unit = Unit(file, flags_of(entry["command"]), declared_names(file))
        groups = areas.setdefault(area_of(file), [])
        open_groups = (group for group in groups if len(group) < MOST_FILES)
        group = next((group for group in open_groups if all(can_join(unit, other) for other in group)), None)
        if group is None:
            groups.append(group := [])
        group.append(unit)
    groups = [group for area in areas.values() for group in area]
    for file in sorted(files - {unit.file for group in groups for unit in group}):
        print(f"lint: clang-tidy skips {os.path.relpath(file)}, which is not part of this build", flush=True)
    return sorted(groups, key=lambda group: -len(group))


def complaints(file: Path, flags: list[str], *options: str) -> str:
    command = ["clang-tidy-19", "--quiet", *options, str(file), "--", *flags]
    run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    return "" if run.returncode == 0 else run.stdout or f"clang-tidy failed on {file}\n"


def with_own_headers(file: Path) -> str:
    """The file's text, with full paths for the headers that it finds beside itself."""

    def resolved(include: re.Match[str]) -> str:
        beside = file.parent / include[1]
        return f'#include "{beside}"' if beside.is_file() else include[0]

    return re.sub(r'^#include "(.+?)"', resolved, file.read_text(), flags=re.MULTILINE)


def blamed_when_joined(group: Group) -> Group:
    first = group[0].file
    # After the directive, clang-tidy lets the same #include come again.
    texts = [f"#undef NEXT_FILE\n{with_own_headers(unit.file)}\n" for unit in group]
    flags = list(dict.fromkeys(flag for unit in group for flag in unit.flags))
    with tempfile.TemporaryDirectory() as scratch:
        joined, overlay = Path(scratch, "joined"), Path(scratch, "overlay")
        joined.write_text("".join(texts))
        # It stands in for the first file, and so gets that folder's .clang-tidy.
        root = {"type": "file", "name": str(first), "external-contents": str(joined)}
        overlay.write_text(json.dumps({"version": 0, "use-external-names": False, "roots": [root]}))
        found = complaints(first, flags, f"--vfsoverlay={overlay}")
    if not found:
        return []
    last_lines = list(accumulate(text.count("\n") for text in texts))
    lines = re.findall(rf"^{re.escape(str(first))}:(\d+):\d+: error", found, re.MULTILINE)
    blamed = {bisect_left(last_lines, int(line)) for line in lines}
    # A fault in a header blames none, and may then be any file's.
    return [unit for index, unit in enumerate(group) if index in blamed] or group


def check(group: Group) -> bool:
    singles: Group = []
    while len(group) > 1:
        blamed = blamed_when_joined(group)
        singles += blamed
        group = [unit for unit in group if unit not in blamed] if blamed else []
    found = "".join(complaints(unit.file, unit.flags) for unit in singles + group)
    print(found, end="", flush=True)
    return not found


def main(build: str, *files: str) -> int:
    groups = groups_of(Path(build), {Path(file).resolve() for file in files})
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(check, groups))
    if not all(verdicts):
        return 1
    print(f"lint: {len({unit.file for group in groups for unit in group})} files pass clang-tidy")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
