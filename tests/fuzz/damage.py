"""Gives `wavec compile` damaged modules. Each run must end in status 0, or in 1 with one line.

The stages of a pipeline are named NAME.STAGE.spv, and are compiled both alone and together. A seed
and the list of shaders decide everything, so a failure can be repeated.
"""

import argparse
import random
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
from array import array
from collections import Counter
from collections.abc import Callable
from pathlib import Path

CAP_BYTES, CAP_SECONDS = 2 << 30, 5
HEADER_WORDS = 5
TARGETS = ("gfx601", "gfx704", "gfx803", "gfx900", "gfx90a", "gfx942", "gfx1010", "gfx1030",
           "gfx1100", "gfx1151", "gfx1201")
OPTIONS = ("", "", "", "-O0", "-O3", "--wave 32", "--robust", "--verify", "--stats")
GRAPHICS_STAGES = (".vert", ".tesc", ".tese", ".geom", ".frag")
EXTREMES = (0, 1, 2, 3, 4, 8, 16, 32, 64, 255, 1024, 4096, 65535, 1 << 18, (1 << 22) - 1, 1 << 24,
            0x7fffffff, 0x80000000, 0xffffffff)

Words = list[int]
Instructions = list[Words]
Damage = Callable[[random.Random, bytes, bytes], bytes]


def split(module: bytes) -> Instructions:
    """The header counts as the first instruction."""
    words = array("I", module).tolist()
    parts, at = [words[:HEADER_WORDS]], HEADER_WORDS
    while at < len(words):
        parts.append(words[at:at + max(words[at] >> 16, 1)])
        at += len(parts[-1])
    return parts


def join(parts: Instructions) -> bytes:
    return array("I", (word & 0xffffffff for part in parts for word in part)).tobytes()


def change_bytes(dice: random.Random, module: bytes, _: bytes) -> bytes:
    result = bytearray(module)
    for at in dice.choices(range(len(result)), k=dice.choice((1, 1, 2, 8))):
        result[at] ^= dice.choice((1 << dice.randrange(8), dice.randrange(1, 256)))
    return bytes(result)


def truncate(dice: random.Random, module: bytes, _: bytes) -> bytes:
    return module[:dice.randrange(len(module)) & dice.choice((~0, ~3, ~3))]


def change_operands(dice: random.Random, module: bytes, _: bytes) -> bytes:
    """Takes the word of a like instruction half the time, as that gets furthest."""
    parts = split(module)
    for part in dice.choices([p for p in parts if len(p) > 1], k=dice.choice((1, 1, 2, 3))):
        at = dice.randrange(1, len(part))
        like = dice.choice([other for other in parts if other[0] == part[0]])
        part[at] = dice.choice((like[at], like[at], dice.choice(EXTREMES),
                                part[at] + dice.randint(-4, 4)))
    return join(parts)


def change_opcode(dice: random.Random, module: bytes, _: bytes) -> bytes:
    parts = split(module)
    part, other = dice.choices(parts[1:], k=2)
    opcode = dice.choice((other[0], part[0] + dice.randint(-8, 8)))
    part[0] = part[0] & 0xffff0000 | opcode & 0xffff
    return join(parts)


def splice(dice: random.Random, module: bytes, other: bytes) -> bytes:
    """Puts a run of instructions, from this module or another, in the place of a run."""
    parts, donor = split(module), split(dice.choice((module, other)))
    at, start = dice.randrange(1, len(parts)), dice.randrange(1, len(donor))
    removed, added = dice.choices((0, 1, 1, 4, 32, len(parts)), k=2)
    parts[at:at + removed] = donor[start:start + added]
    return join(parts)


DAMAGES: tuple[Damage, ...] = (change_bytes, change_bytes, truncate, change_operands,
                               change_operands, change_operands, change_opcode, splice)


def read_shader(path: Path, folder: Path) -> bytes:
    if path.suffix == ".spv":
        return path.read_bytes()
    output = folder / "source.spv"
    subprocess.run(["glslangValidator", "--quiet", "--target-env", "vulkan1.3", path, "-o", output],
                   check=True)
    return output.read_bytes()


def read_pipelines(paths: list[Path], folder: Path) -> list[list[bytes]]:
    pipelines: dict[Path, list[bytes]] = {}
    for path in sorted(file for p in paths for file in (p.rglob("*.spv") if p.is_dir() else [p])):
        source = path.with_suffix("") if path.suffix == ".spv" else path
        name = source.with_suffix("") if source.suffix in GRAPHICS_STAGES else source
        pipelines.setdefault(name, []).append(read_shader(path, folder))
    return list(pipelines.values())


def write_case(seed: int, pipelines: list[list[bytes]], folder: Path) -> list[str]:
    """Returns the words of a command that runs in the folder."""
    dice = random.Random(seed)
    stages = dice.choice(pipelines)
    modules = dice.sample(stages, dice.choice((1, len(stages))))
    modules[0] = dice.choice(DAMAGES)(dice, modules[0], dice.choice(dice.choice(pipelines)))
    names = [f"{index}.spv" for index in range(len(modules))]
    for name, module in zip(names, modules):
        (folder / name).write_bytes(module)
    return ["compile", *(["--pipeline"] if len(names) > 1 else []), *names,
            "--target", dice.choice(TARGETS), *dice.choice(OPTIONS).split()]


def impose_cap() -> None:
    """Processor time, so that a busy machine gives the same verdict. Past it comes a signal."""
    resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CAP_SECONDS, CAP_SECONDS))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def judge(command: list[str], folder: Path, is_capped: bool) -> tuple[str, str]:
    """Returns how it ended, and what is wrong with that, if anything."""
    result = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                            text=True, errors="replace",
                            preexec_fn=impose_cap if is_capped else None)
    if result.returncode == 0:
        return "compiled", ""
    is_one_line = result.stderr.startswith("wavec: ") and result.stderr.count("\n") == 1
    if result.returncode == 1 and is_one_line and "out of memory" not in result.stderr:
        return "refused", ""
    return "failed", f"status {result.returncode}: {result.stderr.strip()}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wavec", type=Path)
    parser.add_argument("shaders", type=Path, nargs="+", help="SPIR-V, folders of it, or GLSL")
    parser.add_argument("-n", "--count", type=int, default=10000, help="how many seeds")
    parser.add_argument("-s", "--seed", type=int, default=0, help="the first")
    parser.add_argument("-o", "--output", type=Path, help="where each failure gets a folder")
    parser.add_argument("--no-cap", action="store_true", help="for a build with sanitizers")
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    endings: Counter[str] = Counter()
    with tempfile.TemporaryDirectory(prefix="wavec-damage-") as name:
        folder = Path(name)
        pipelines = read_pipelines(options.shaders, folder)
        if not pipelines:
            sys.exit("damage.py: no shaders were found")
        for seed in range(options.seed, options.seed + options.count):
            words = write_case(seed, pipelines, folder)
            ending, fault = judge([options.wavec.resolve(), *words], folder, not options.no_cap)
            endings[ending] += 1
            if fault:
                print(f"seed {seed}: wavec {shlex.join(words)}\n    {fault}", flush=True)
            if fault and options.output:
                shutil.copytree(folder, options.output / str(seed), dirs_exist_ok=True)
    print(", ".join(f"{endings[ending]} {ending}" for ending in ("compiled", "refused", "failed")))
    return 1 if endings["failed"] or not endings["compiled"] else 0


if __name__ == "__main__":
    sys.exit(main())
