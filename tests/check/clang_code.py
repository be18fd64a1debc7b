"""Checks clang's code, strips it of register waits and no-ops, repairs it, and runs the result.

usage: clang_code.py WAVEC TEST_KERNELS FILE.s...
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

COUNTER_WAIT = re.compile(r"\s+s_wait(cnt\s|cnt_[a-z]+cnt|_[a-z]+cnt)")
CURE = re.compile(r"\s+(s_waitcnt_depctr|s_wait_alu|s_nop|v_nop)\b")
FENCED = re.compile(r"\s+(s_barrier|\w+_atomic_|(buffer|global)_(gl\d_inv|inv|wb))")


def strip(lines: list[str]) -> list[str]:
    """A wait directly before a barrier, an atomic or a cache operation orders memory, and stays."""
    kept: list[str] = []
    orders_memory = False
    for line in reversed(lines):
        if COUNTER_WAIT.match(line):
            kept += [line] * orders_memory
        elif not CURE.match(line):
            kept.append(line)
            orders_memory = bool(FENCED.match(line))
    return kept[::-1]


def count(pattern: re.Pattern[str], lines: list[str]) -> int:
    return sum(bool(pattern.match(line)) for line in lines)


def run(*words: str | Path) -> None:
    done = subprocess.run(words, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, words))}:\n{(done.stdout + done.stderr)[-3000:]}")


def repair(wavec: str, runner: str, source: Path, folder: Path) -> None:
    bare, fixed, kernels = (folder / (source.stem + end) for end in ("-bare.s", ".s", ".hsaco"))
    original = source.read_text().splitlines()
    stripped = strip(original)
    bare.write_text("\n".join(stripped) + "\n")

    run(wavec, "check", source, "--no-advice")
    run(wavec, "check", bare, "--fix", "-o", fixed)
    run(wavec, "asm", fixed, "-o", kernels)
    run(runner, kernels)

    repaired = fixed.read_text().splitlines()
    waits, cures = ([count(kind, lines) for lines in (original, stripped, repaired)]
                    for kind in (COUNTER_WAIT, CURE))
    print(f"{source.stem:20} waits {waits}, cures {cures} (LLVM, stripped, repaired)", flush=True)
    if waits[2] > waits[0]:
        sys.exit("the repair has more waits than LLVM")


def main() -> None:
    wavec, runner, *sources = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        for source in sources:
            repair(wavec, runner, Path(source), Path(folder))


if __name__ == "__main__":
    main()
