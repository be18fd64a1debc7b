"""Files that a released wavec wrote or read must open for ever. Add samples, and change none."""

import json
import shutil
import struct
from pathlib import Path

from program import EXAMPLES, ProgramTest

ABI_VERSION = 8  # the byte of an ELF header


class FirstVersion(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(Path(__file__).parent / "stored/1", self.folder, dirs_exist_ok=True)
        shutil.copy(EXAMPLES / "lit.vert", self.folder)

    def test_a_layout(self) -> None:
        line = "compile scale.comp --target gfx900 --layout layout.json"
        self.assertRegex(self.wavec(line).stdout, r"s_load_dwordx4 .*0x140")
        self.write("layout.json", json.dumps({"format_version": 2, "sets": []}))
        self.refuses(1, "layout.json: its format has version 2", line)

    def test_a_graphics_state(self) -> None:
        listing = self.wavec("prolog lit.vert --target gfx900 --layout graphics.json").stdout
        self.assertRegex(listing, r"2_10_10_10.*SNORM.* offset:12")

    def test_a_table_of_statistics(self) -> None:
        self.write("now.csv", self.wavec("compile scale.comp --target gfx900 --stats=csv").stdout)
        self.assertIn("of 1 shared shaders", self.wavec("diff statistics.csv now.csv").stdout)
        self.write("now.csv", self.read("now.csv").replace(b",1\n", b",2\n"))
        self.refuses(1, "now.csv:2: its format has version 2", "diff statistics.csv now.csv")

    def test_statistics_as_json(self) -> None:
        then = json.loads(self.read("statistics.json"))
        now = self.statistics("compile scale.comp --target gfx900")
        self.assertEqual({key: type(now[key]) for key in then},
                         {key: type(value) for key, value in then.items()})
        self.assertEqual(now["format_version"], then["format_version"])

    def test_a_code_object(self) -> None:
        self.write("in", struct.pack("<2f", 1, 2))
        self.wavec("run scale.hsaco --groups 1 --arg buffer=in --arg u32=8 --arg f32=3 --save 0=in")
        self.assertEqual(self.read("in"), struct.pack("<2f", 3, 6))

    def test_a_mesa_object_and_its_listing(self) -> None:
        self.wavec("check scale.o scale.s --target gfx900")
        self.wavec("disasm scale.o -o again.s")
        for name in ("scale", "again"):
            self.wavec(f"asm {name}.s --target gfx900 -o {name}.bin")
        self.assertEqual(self.read("again.bin"), self.read("scale.bin"))

    def test_an_object_of_a_later_version_is_refused(self) -> None:
        for name in ("scale.o", "scale.hsaco"):
            later = bytearray(self.read(name))
            later[ABI_VERSION] = 9
            self.write(name, bytes(later))
            self.refuses(1, "has version", f"disasm {name}")
