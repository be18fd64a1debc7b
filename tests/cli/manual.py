"""The man page and the completions, each in the program that reads it."""

import os
import pty
import re
import select
import shlex
import subprocess

from program import WAVEC, ProgramTest

MANUAL = WAVEC.parent / "cli" / "manual"

# What is typed, and one of the words that must be offered.
CASES = [("wavec tra", "trap-handler"), ("wavec compile --depf", "--depfile"),
         ("wavec compile a --target gfx120", "gfx1201"), ("wavec run --target=navi3", "navi31"),
         ("wavec compile --format hs", "hsaco"), ("wavec compile --stats=js", "json"),
         ("wavec check --format js", "json"), ("wavec exec --allow rac", "races")]


class Manual(ProgramTest):
    def test_the_page_has_all_of_the_help(self) -> None:
        shown = self.tool("groff", "-man", "-ww", "-Tascii", "-P-cbou", str(MANUAL / "wavec.1"))
        self.assertEqual(shown.stderr, "")
        page = re.sub(r"\s", "", shown.stdout)
        for name in re.findall(r"^  (\S+)", self.wavec("--help").stdout, re.MULTILINE):
            for line in self.wavec(f"{name} --help").stdout.replace("Usage:", "").splitlines():
                if "show this help" not in line:
                    self.assertIn(re.sub(r"\s", "", line), page)

    def test_bash(self) -> None:
        for typed, wanted in CASES:
            words = shlex.join(typed.replace("=", " = ").split())
            script = (f'. "$0"; COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); '
                      '_wavec; echo "${COMPREPLY[@]}"')
            offered = self.tool("bash", "-c", script, str(MANUAL / "wavec.bash")).stdout
            self.assertIn(wanted, offered.split(), typed)

    def test_fish(self) -> None:
        for typed, wanted in CASES:
            offered = self.tool("env", f"HOME={self.folder}", "fish", "--no-config", "-c",
                                "source $argv[1]; complete -C $argv[2]",
                                str(MANUAL / "wavec.fish"), typed)
            self.assertEqual(offered.stderr, "")
            self.assertRegex(offered.stdout, rf"(?m)(^|=){wanted}\s", typed)

    def test_zsh(self) -> None:
        """It completes only on a terminal."""
        terminal, its_side = pty.openpty()
        self.addCleanup(os.close, terminal)
        self.write(".zshrc", f"fpath=({shlex.quote(str(MANUAL))} $fpath); autoload -U compinit; "
                   "compinit -uD; setopt no_list_ambiguous; PS1=ready:")
        shell = subprocess.Popen(["zsh", "-di"], cwd=self.folder, start_new_session=True,
                                 stdin=its_side, stdout=its_side, stderr=its_side,
                                 env=os.environ | {"ZDOTDIR": str(self.folder), "TERM": "vt100"})
        self.addCleanup(shell.wait)
        self.addCleanup(shell.kill)
        os.close(its_side)
        for typed, wanted in [("", "ready:")] + CASES:
            os.write(terminal, f"\x15{typed}\t\x0c".encode() if typed else b"")
            shown = b""
            while wanted.encode() not in shown:
                self.assertTrue(select.select([terminal], [], [], 30)[0], f"{typed}: {shown!r}")
                shown += os.read(terminal, 4096)
