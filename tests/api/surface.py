"""surface.py WAVEC [--update]: holds the public surface against what released.txt promises.

A line of the record is one fact that a caller may rely on. A fact that no longer holds is a break,
and so is a new field where a released caller has none. Anything else may be added. --update records
the additions, and refuses if there is a break. The layouts are those of 64-bit Linux.
"""

import csv
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
RECORD = HERE / "released.txt"
CLANG = ["clang-22", "-std=c11", f"-I{ROOT / 'include'}", "-x", "c", "-"]
HEADERS = sorted(path.name for path in (ROOT / "include").glob("*.h"))
INCLUDES = "".join(f"#include <{name}>\n" for name in HEADERS)

# The library hands these out one at a time, so they can grow without a `size`.
RESULTS = {"wavec_shader", "wavec_graphics_info", "wavec_analysis", "wavec_check_report",
           "wavec_finding", "wavec_code_object", "wavec_kernel", "wavec_kernel_argument"}
NOT_PROMISED = re.compile(r"WAVEC_VERSION|\w+_(H|API)")


def run(*words: str | Path, stdin: str = "", may_exit: int = 0) -> str:
    result = subprocess.run(words, input=stdin, text=True, capture_output=True)
    if result.returncode not in (0, may_exit):
        sys.exit(f"{' '.join(map(str, words))}: {result.stderr}")
    return result.stdout


def members(node: Any, kind: str) -> list[Any]:
    return [member for member in node.get("inner", []) if member["kind"] == kind]


def measurements(node: Any) -> Iterator[tuple[str, str]]:
    """The start of each fact about a declaration, and an expression for the number that ends it."""
    name, fields = node["name"], members(node, "FieldDecl")
    if fields:
        grows = name in RESULTS or fields[0]["name"] == "size"
        yield f"struct {name} {'grows from' if grows else 'is closed at'}", f"sizeof({name})"
    for field in fields:
        yield (f"field {name}.{field['name']}: {field['type']['qualType']} at",
               f"offsetof({name}, {field['name']})")
    for constant in members(node, "EnumConstantDecl"):
        yield f"enumerator {name}.{constant['name']} =", constant["name"]


def library_facts(scratch: Path) -> Iterator[str]:
    yield from (f"header {name}" for name in HEADERS)
    tree = json.loads(run(*CLANG, "-fsyntax-only", "-Xclang", "-ast-dump=json", stdin=INCLUDES))
    nodes = [node for node in tree["inner"] if node.get("name", "").startswith("wavec_")]
    for node in nodes:
        if node["kind"] in ("FunctionDecl", "TypedefDecl"):
            kind = node["kind"].removesuffix("Decl").lower()
            yield f"{kind} {node['name']}: {node['type']['qualType']}"

    wanted = [pair for node in nodes for pair in measurements(node)]
    macros = re.findall(r"#define (WAVEC_\w+)", run(*CLANG, "-E", "-dM", stdin=INCLUDES))
    wanted += [(f"macro {name} =", name) for name in macros if not NOT_PROMISED.fullmatch(name)]
    body = "".join(f'printf("{fact} %lld\\n", (long long)({value}));\n' for fact, value in wanted)
    run(*CLANG, "-o", scratch / "measure",
        stdin=f"{INCLUDES}#include <stdio.h>\nint main(void) {{\n{body}}}\n")
    yield from run(scratch / "measure").splitlines()


def option_facts(command: str, help_text: str) -> Iterator[str]:
    for name, value in re.findall(r"^  (--?[\w-]+)(\[=\S+| \S+|)", help_text, re.MULTILINE):
        takes = " VALUE" if value.startswith(" ") else "[=VALUE]" if value else ""
        yield f"option {command} {name}{takes}"
        if value.islower() or re.fullmatch(r"[ \d|]+", value):
            yield from (f"choice {command} {name} {word}" for word in re.findall(r"\w+", value))


def json_keys(path: str, value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from json_keys(f"{path}.{key}", item)
    elif isinstance(value, list):
        for item in value:
            yield from json_keys(f"{path}[]", item)
    else:
        kinds = {bool: "boolean", str: "string", int: "number", float: "number"}
        yield f"{path}: {kinds.get(type(value), 'null')}"


def output_facts(wavec: str, scratch: Path) -> Iterator[str]:
    compute, vertex = ROOT / "examples/scale.comp", ROOT / "examples/lit.vert"
    layout, faulty, raw = HERE / "every-key.json", scratch / "faulty.s", scratch / "faulty.bin"
    faulty.write_text("s_load_dword s0, s[0:1], 0\ns_mov_b32 s1, s0\ns_endpgm\n")
    run(wavec, "asm", faulty, "--target=gfx900", "-o", raw)
    lines: dict[str, list[str | Path]] = {
        "compile(compute)": ["compile", compute, "--stats=json"],
        "compile(graphics)": ["compile", vertex, "--stats=json", "--layout", layout],
        "analyze": ["analyze", compute, "--stats=json"],
        "check(assembly)": ["check", faulty, "--format=json"],
        "check(binary)": ["check", raw, "--format=json"],
    }
    for name, words in lines.items():
        printed = run(wavec, *words, "--target=gfx900", may_exit=1 if words[0] == "check" else 0)
        yield from json_keys(f"json {name} ", json.loads(printed))
    yield from json_keys("layout ", json.loads(layout.read_text()))  # which was just accepted
    for table in ("csv", "rga"):
        printed = run(wavec, "compile", compute, "--target=gfx900", f"--stats={table}")
        yield from (f"column {table} {name}" for name in next(csv.reader(printed.splitlines())))


def program_facts(wavec: str, scratch: Path) -> Iterator[str]:
    for command in re.findall(r"^  (\S+)", run(wavec, "--help"), re.MULTILINE):
        yield f"command {command}"
        yield from option_facts(command, run(wavec, command, "--help"))
    yield from (f"target {row.split()[0]}" for row in run(wavec, "targets").splitlines()[1:])
    yield from output_facts(wavec, scratch)


def struct_sizes(facts: Iterable[str]) -> dict[str, tuple[bool, int]]:
    """By name: whether it grows, and its size."""
    rows = [fact.split() for fact in facts if fact.startswith("struct ")]
    return {words[1]: (words[2] == "grows", int(words[-1])) for words in rows}


def find_breaks(promised: set[str], present: set[str]) -> Iterator[str]:
    before, now = struct_sizes(promised), struct_sizes(present)
    for fact in sorted(promised - present):
        name = fact.split()[1]
        has_grown = name in before and name in now and before[name][0] and now[name] > before[name]
        if not (fact.startswith("struct ") and has_grown):
            yield f"no longer holds: {fact}"
    for fact in sorted(present - promised):
        field = re.fullmatch(r"field (\w+)\..* at (\d+)", fact)
        if field and field[1] in before and field[1] not in RESULTS:
            # A caller's padding may hold anything.
            if int(field[2]) < before[field[1]][1]:
                yield f"lies within the released size: {fact}"


def check_the_rules() -> None:
    """Each change to this small surface must be judged as it says."""
    old = {"struct a grows from 16", "struct b is closed at 4", "macro M = 1"}
    for removed, added, is_break in [
            ("", "macro N = 2", False), ("macro M = 1", "macro M = 2", True),
            ("struct a grows from 16", "struct a grows from 24", False),
            ("struct a grows from 16", "struct a grows from 8", True),
            ("struct a grows from 16", "struct a is closed at 24", True),
            ("struct b is closed at 4", "struct b is closed at 8", True),
            ("", "field a.y: int at 16", False), ("", "field a.y: int at 12", True)]:
        if any(find_breaks(old, old - {removed} | {added})) != is_break:
            sys.exit(f"The comparison misjudges: {added}")


def main(wavec: str, *flags: str) -> None:
    check_the_rules()
    with tempfile.TemporaryDirectory() as scratch:
        present = {*library_facts(Path(scratch)), *program_facts(wavec, Path(scratch))}
    promised = set(RECORD.read_text().splitlines())
    breaks = list(find_breaks(promised, present))
    if breaks:
        sys.exit("\n".join(["This would break released callers.", *breaks]))
    if flags == ("--update",):
        RECORD.write_text("".join(f"{fact}\n" for fact in sorted(present)))
    elif flags or not promised:
        sys.exit(__doc__)
    print(f"All {len(promised)} promises hold, and {len(present - promised)} facts are new.")


if __name__ == "__main__":
    main(*sys.argv[1:])
