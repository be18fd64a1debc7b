"""Inputs as people save them, depfiles, and outputs that appear whole or not at all."""

import fcntl
import os
import signal
import subprocess
from collections.abc import Callable

from program import EXAMPLES, WAVEC, ProgramTest

SHADER = """#version 450
#extension GL_GOOGLE_include_directive : require
#include "lib/outer.glsl"
#if 0
#include "absent.glsl"
#endif
layout(binding = 0) buffer Values { float values[]; };
void main() {
    values[0] = outer(values[1]) * FACTOR; // @
}
"""
OUTER = """#ifndef OUTER // @
#define OUTER
#include "inner.glsl"
#  include "../lib/outer.glsl"
float outer(float x) { return inner(x) + \\
    1.0; }
#endif
"""
INNER = "float inner(float x) { return sqrt(x); } /* @ */\n"
ASSEMBLY = "start: ; @\n    v_mov_b32 v0, 1 // @\n    s_cbranch_scc0 start\n    s_endpgm\n"

WAYS: dict[str, Callable[[str], bytes]] = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "tabs and accents": lambda text: text.replace(" ", "\t").replace("@", "déjà vu").encode(),
    "Latin-1": lambda text: text.replace("@", "déjà vu").encode("latin-1"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}


class WithIncludes(ProgramTest):
    def save(self, folder: str) -> list[str]:
        """Returns the arguments that compile what it wrote."""
        self.texts = {f"{folder}/a.comp": SHADER, f"{folder}/lib/outer.glsl": OUTER,
                      f"{folder}/more/inner.glsl": INNER}
        for name, text in self.texts.items():
            self.write(name, text)
        return [f"{folder}/a.comp", f"-I{folder}/more", "-DFACTOR=3.0", "--target=gfx900"]


class AsSaved(WithIncludes):
    def test_each_file_of_a_shader(self) -> None:
        expected = self.wavec("compile", *self.save("plain")).stdout
        self.assertIn("v_sqrt_f32", expected)
        self.assertIn("0x40400000", expected)
        self.write("lib/outer.glsl", "#error the working folder is not searched")
        words = self.save("é x;$(y)")
        for way, encode in WAYS.items():
            for name, text in self.texts.items():
                with self.subTest(way=way, name=name):
                    self.write(name, encode(text))
                    self.assertEqual(self.wavec("compile", *words).stdout, expected)
                    self.write(name, text)

    def test_the_standard_input(self) -> None:
        path, *words = self.save(".")
        self.assertEqual(self.wavec("compile -", *words, stdin=SHADER).stdout,
                         self.wavec("compile", path, *words).stdout)

    def test_messages_name_the_files_that_have_a_mark(self) -> None:
        words = self.save("é")
        self.write("é/more/inner.glsl", "\ufeff" + INNER)
        self.wavec("analyze --html page.html", *words)
        self.assertIn("é/more/inner.glsl", self.read("page.html").decode())
        self.assertNotIn(b"/dev/fd", self.read("page.html"))
        self.write("é/more/inner.glsl", "\ufeff\n" + INNER.replace("sqrt(x)", "oops"))
        self.refuses(1, "é/more/inner.glsl:2: 'oops'", "compile", *words)
        self.write("é/a.comp", "\ufeff" + SHADER.replace("lib/", "lost/"))
        self.refuses(1, "wavec: é/a.comp:3: '#include'", "compile", *words)

    def test_assembly(self) -> None:
        self.write("plain.s", ASSEMBLY)
        self.wavec("asm plain.s --target gfx900 -o plain.bin")
        for way, encode in WAYS.items():
            with self.subTest(way=way):
                self.write("é.s", encode(ASSEMBLY))
                self.wavec("asm é.s --target gfx900 -o é.bin")
                self.assertEqual(self.read("é.bin"), self.read("plain.bin"))
                self.wavec("check é.s --target gfx900")

    def test_a_layout_with_graphics_state(self) -> None:
        line, shader = "compile --target gfx900", str(EXAMPLES / "lit.vert")
        expected = self.wavec(line, shader, "--layout", str(EXAMPLES / "lit.json")).stdout
        self.assertNotEqual(self.wavec(line, shader).stdout, expected)
        for way, encode in WAYS.items():
            with self.subTest(way=way):
                self.write("é.json", encode((EXAMPLES / "lit.json").read_text()))
                self.assertEqual(self.wavec(f"{line} --layout é.json", shader).stdout, expected)


class Depfile(WithIncludes):
    FOLDER = "é #1 $x: (y)"

    def rebuilds_by_it(self, *tool: str) -> None:
        words = " ".join(f"'{word}'" for word in self.save(self.FOLDER))
        self.write("run", f"echo >>runs; '{WAVEC}' compile {words} -o 'a b.o' --depfile a.d")
        self.write("Makefile", "a\\ b.o:\n\tsh run\n-include a.d\n")
        self.write("build.ninja", "rule r\n command = sh run\n depfile = a.d\nbuild a$ b.o: r\n")
        for _ in range(2):
            self.tool(*tool)
            self.assertEqual(len(self.read("runs")), 1)

        later = (self.folder / "a b.o").stat().st_mtime + 60
        for runs, name in enumerate(self.texts, 2):
            os.utime(self.folder / name, (later, later))
            self.tool(*tool)
            os.utime(self.folder / name, (1, 1))
            self.tool(*tool)
            self.assertEqual(len(self.read("runs")), runs, name)

        (self.folder / self.FOLDER / "more/inner.glsl").rename(
            self.folder / self.FOLDER / "inner.glsl")
        self.tool(*tool)
        self.assertNotIn(b"more/", self.read("a.d"))

    def test_make(self) -> None:
        self.rebuilds_by_it("make")

    def test_ninja(self) -> None:
        self.rebuilds_by_it("ninja")

    def test_a_pipeline_and_its_layout(self) -> None:
        for name in ("lit.vert", "lit.frag", "lit.json"):
            self.write(name, (EXAMPLES / name).read_bytes())
        self.wavec("compile --pipeline lit.vert lit.frag --layout lit.json --target gfx900 "
                   "-o lit.o --depfile lit.d")
        self.assertEqual(self.read("lit.d").replace(b"\\\n  ", b"").splitlines()[0],
                         b"lit.vs.o lit.ps.o: lit.vert lit.frag lit.json")

    def test_refusals(self) -> None:
        line = "compile scale.comp --target gfx900"
        self.refuses(2, "--depfile needs -o", f"{line} --depfile a.d")
        self.refuses(2, "one shader", f"{line} histogram.comp -o out/ --depfile a.d")
        self.refuses(2, "the same file", f"{line} -o a --depfile a")
        self.refuses(1, "cannot write no/a.d", f"{line} -o a.o --depfile no/a.d")
        self.refuses(1, "with a ; after 'a'", "compile -o a.o --depfile a.d", *self.save("a;b"))


class WholeOrNotAtAll(ProgramTest):
    LINE = "asm big.s --target gfx900 -o out/big.bin"

    def setUp(self) -> None:
        super().setUp()
        self.write("big.s", "s_nop 0\n" * 4096)
        self.write("out/big.bin", "old")

    def assert_output(self, content: bytes) -> None:
        self.assertEqual(os.listdir(self.folder / "out"), ["big.bin"])
        self.assertEqual(self.read("out/big.bin"), content)

    def test_no_place_or_no_space(self) -> None:
        self.refuses(1, "cannot write no/out.bin", f"{self.LINE} -o no/out.bin")
        self.refuses(1, "No space left", f"{self.LINE} -o /dev/full")

    def test_a_write_that_stops_halfway(self) -> None:
        result = self.tool("sh", "-c", f'ulimit -f 8; exec "$0" {self.LINE}', str(WAVEC), status=1)
        self.assertEqual(result.stderr, "wavec: cannot write out/big.bin: File too large\n")
        self.assert_output(b"old")

    def test_a_signal_once_writing_has_begun(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            self.write("out/big.bin", "old")

            def arm() -> None:
                """Linux sends the signal the moment that a file appears in the folder."""
                signal.signal(number, signal.SIG_DFL)
                folder = os.open("out", os.O_RDONLY)
                os.set_inheritable(folder, True)
                fcntl.fcntl(folder, fcntl.F_SETSIG, number)
                fcntl.fcntl(folder, fcntl.F_NOTIFY, fcntl.DN_CREATE)

            result = subprocess.run([WAVEC, *self.LINE.split()], cwd=self.folder, timeout=120,
                                    preexec_fn=arm, close_fds=False)
            self.assertEqual(result.returncode, -number)
            self.assert_output(b"\0\0\x80\xbf" * 4096)
