"""tidy.py BUILD FILE...: clang-tidy on each file.

Most of its time goes to the standard headers, so files with equal flags are first checked as one text. If
that reports anything, or does not compile, its files are checked singly, and that is the verdict.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

MOST_FILES = 16
REFUSED_FLAGS = {"-fno-crossjumping"}
# Without it, a file that lacks an #include does not compile.
PRECOMPILED_HEADER = re.compile(r' (?:-Xclang )?-include(?:-pch)? (?:-Xclang )?(?:"[^"]*cmake_pch[^"]*"|\S*cmake_pch\S*)')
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
class Group:
    flags: list[str]
    files: list[Path] = field(default_factory=list)
    names: set[str] = field(default_factory=set)

    def admits(self, file: Path, flags: list[str], names: set[str]) -> bool:
        alike = flags == self.flags and file.parent == self.files[0].parent
        return alike and len(self.files) < MOST_FILES and names.isdisjoint(self.names)


def flags_of(command: str) -> list[str]:
    words = shlex.split(PRECOMPILED_HEADER.sub("", command))
    return [word for word in words[1 : words.index("-o")] if word not in REFUSED_FLAGS] + EXTRA_FLAGS


def declared_names(file: Path) -> set[str]:
    return {kind or other for kind, other in DECLARATION.findall(file.read_text())} - {"namespace"}


def groups_of(build: Path, files: set[Path]) -> list[Group]:
    groups: list[Group] = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"]).resolve()
        if file not in files:
            continue
        flags, names = flags_of(entry["command"]), declared_names(file)
        group = next((group for group in groups if group.admits(file, flags, names)), None)
        if group is None:
            groups.append(group := Group(flags))
        group.files.append(file)
        group.names |= names
    for file in sorted(files.difference(*(group.files for group in groups))):
        print(f"lint: clang-tidy skips {os.path.relpath(file)}, which is not part of this build", flush=True)
    return sorted(groups, key=lambda group: -len(group.files))


def complaints(file: Path, flags: list[str], *options: str) -> str:
    command = ["clang-tidy-19", "--quiet", *options, str(file), "--", *flags]
    run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    return "" if run.returncode == 0 else run.stdout or f"clang-tidy failed on {file}\n"


def is_clean_as_one(group: Group) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        joined, overlay = Path(scratch, "joined"), Path(scratch, "overlay")
        # After the directive, clang-tidy lets the same #include come again.
        joined.write_text("".join(f"#undef NEXT_FILE\n{file.read_text()}\n" for file in group.files))
        # It stands in for the first file, and so gets that folder's headers and .clang-tidy.
        root = {"type": "file", "name": str(group.files[0]), "external-contents": str(joined)}
        overlay.write_text(json.dumps({"version": 0, "use-external-names": False, "roots": [root]}))
        return not complaints(group.files[0], group.flags, f"--vfsoverlay={overlay}")


def check(group: Group) -> bool:
    if len(group.files) > 1 and is_clean_as_one(group):
        return True
    found = "".join(complaints(file, group.flags) for file in group.files)
    print(found, end="", flush=True)
    return not found


def main(build: str, *files: str) -> int:
    groups = groups_of(Path(build), {Path(file).resolve() for file in files})
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(check, groups))
    if not all(verdicts):
        return 1
    print(f"lint: {len({file for group in groups for file in group.files})} files pass clang-tidy")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
