"""includes.py FILE...: finds standard names whose header a C++ file gets only by luck.

Standard headers include each other, and each release of a library drops some of that. So a file must include
the header of each name below itself, or through one of our own. No compiler runs, so this takes a second.
"""

import re
import sys
from functools import cache
from pathlib import Path

# Patterns of what follows "std::".
STANDARD = {
    "algorithm": r"(?:ranges::)?(?:all_of|any_of|none_of|clamp|copy(?:_n|_if)?|count(?:_if)?|equal|fill(?:_n)?"
    r"|find(?:_if|_if_not)?|for_each|lower_bound|upper_bound|(?:min|max)(?:_element)?|nth_element|replace(?:_if)?"
    r"|reverse|(?:stable_)?(?:sort|partition)|transform|unique)",
    "array": "array",
    "atomic": r"atomic(?:_flag|_ref)?",
    "bit": r"bit_(?:cast|ceil|floor|width)|count[lr]_(?:zero|one)|popcount|endian",
    "bitset": "bitset",
    "charconv": r"(?:from|to)_chars",
    "chrono": "chrono",
    "cmath": r"ceil|floor|trunc|l?l?round|exp|log(?:2|10)?|pow|sqrt|fabs|fma|fmod|ldexp|is(?:nan|inf|finite)",
    "condition_variable": "condition_variable",
    "cstdio": r"(?:f|sn)?printf|f(?:open|close|flush|puts|write)",
    "cstdlib": r"getenv|exit|_Exit|abort|strto(?:d|l|ul|ll|ull)|malloc|free",
    "cstring": r"mem(?:cpy|set|cmp|move|chr)|str(?:len|n?cmp|error)",
    "deque": "deque",
    "filesystem": "filesystem",
    "functional": r"function|c?ref",
    "limits": "numeric_limits",
    "map": r"(?:multi)?map",
    "memory": r"(?:unique|shared|weak)_ptr|make_(?:unique|shared)\w*",
    "mutex": r"mutex|lock_guard|unique_lock|call_once",
    "numeric": r"accumulate|iota|gcd|lcm",
    "optional": "optional|nullopt",
    "set": "set",
    "span": "span",
    "sstream": r"[io]?stringstream",
    "stdexcept": r"(?:runtime|logic|length)_error|invalid_argument|out_of_range",
    "string": "string|to_string",
    "thread": "thread|this_thread",
    "unordered_map": "unordered_map",
    "unordered_set": "unordered_set",
    "utility": "exchange",
    "variant": "variant",
    "vector": "vector",
}
USES = {header: re.compile(rf"\bstd::(?:{names})\b") for header, names in STANDARD.items()}
USES["cstdint"] = re.compile(r"\b(?:u?int(?:8|16|32|64|ptr)_t|(?:SIZE|U?INT(?:8|16|32|64))_MAX)\b")
EQUIVALENTS = {"stdint.h": "cstdint", "cinttypes": "cstdint"}

INCLUDE = re.compile(r'^#include ([<"])(.+)[>"]', re.MULTILINE)
COMMENT_OR_STRING = re.compile(r'R"(\w*)\(.*?\)\1"|//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)


@cache
def included_by(file: Path) -> frozenset[str]:
    headers: set[str] = set()
    for bracket, name in INCLUDE.findall(file.read_text()):
        places = [Path(name), file.parent / name] if bracket == '"' else []
        own = next((place for place in [*places, Path("runtime/include", name)] if place.is_file()), None)
        headers |= included_by(own) if own else {EQUIVALENTS.get(name, name)}
    return frozenset(headers)


def complaints(file: Path) -> list[str]:
    code = COMMENT_OR_STRING.sub(lambda found: "\n" * found[0].count("\n"), file.read_text())
    found = []
    for header in sorted(USES.keys() - included_by(file)):
        if use := USES[header].search(code):
            line = code.count("\n", 0, use.start()) + 1
            found.append(f"{file}:{line}: {use[0]} needs #include <{header}>")
    return found


def main(*names: str) -> int:
    files = [Path(name) for name in names if not name.endswith(".c")]
    found = [complaint for file in files for complaint in complaints(file)]
    print("\n".join(found) or f"lint: {len(files)} files include what they use")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
