"""Runs the program named by $WAVEC, in a folder of each test's own."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

WAVEC = Path(os.environ["WAVEC"]).resolve()
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
Result = subprocess.CompletedProcess[str]


class ProgramTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="wavec-test-"))
        self.addCleanup(shutil.rmtree, self.folder)
        for name in ("scale.comp", "histogram.comp"):
            shutil.copy(EXAMPLES / name, self.folder)

    def write(self, name: str, content: str | bytes) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def tool(self, *words: str, status: int = 0, stdin: str = "") -> Result:
        result = subprocess.run(words, cwd=self.folder, capture_output=True, input=stdin,
                                text=True, errors="replace", timeout=120)
        self.assertEqual(result.returncode, status, f"{words}: {result.stderr}")
        return result

    def wavec(self, line: str, *more: str, status: int = 0, stdin: str = "") -> Result:
        return self.tool(str(WAVEC), *line.split(), *more, status=status, stdin=stdin)

    def statistics(self, line: str, *more: str) -> Any:
        return json.loads(self.wavec(line, *more, "--stats=json").stdout)

    def refuses(self, status: int, words: str, line: str, *more: str) -> None:
        """The command ends with one line that has these words, and leaves no file."""
        before = sorted(self.folder.rglob("*"))
        result = self.wavec(line, *more, status=status)
        self.assertRegex(result.stderr, r"\Awavec: [^\n]+\n\Z")
        self.assertIn(words, result.stderr)
        self.assertEqual(sorted(self.folder.rglob("*")), before)
