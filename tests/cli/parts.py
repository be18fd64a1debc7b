"""prolog and epilog."""

import json

from program import ProgramTest

VERTEX = """#version 450
layout(location = 1) in vec4 place;
void main() { gl_Position = place; }
"""

FRAGMENT = """#version 450
layout(location = 0) out vec4 color;
void main() { color = gl_FragCoord; }
"""


class Parts(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("a.vert", VERTEX)
        self.write("a.frag", FRAGMENT)
        self.write("key.json", json.dumps({"graphics": {
            "attributes": [{"location": 1, "format": "R16G16_SNORM", "binding": 2, "offset": 8}],
            "color_targets": [{"location": 0, "format": "R16G16B16A16_UNORM"}]}}))

    def test_a_prolog_follows_the_key_and_leaves_its_load_in_flight(self) -> None:
        listing = self.wavec("prolog a.vert --target gfx900 --layout key.json --verify").stdout
        self.assertRegex(listing, r"s_load_dwordx4 .*, 0x20")
        self.assertRegex(listing, r"tbuffer_load_format_xy .*SNORM.* offset:8")
        self.assertIn("s_setpc_b64", listing)
        self.assertNotIn("vmcnt", listing)

    def test_the_main_shader_waits_for_it(self) -> None:
        self.write("main.json", json.dumps({"graphics": {"with_prolog": True}}))
        listing = self.wavec("compile a.vert --target gfx900 --layout main.json").stdout
        self.assertNotIn("buffer_load", listing)
        self.assertRegex(listing, r"(?s)vmcnt\(0\).*exp pos0")

    def test_an_epilog_follows_the_key(self) -> None:
        self.wavec("epilog a.vert a.frag --target gfx900 --layout key.json -o part.bin")
        self.assertIn("v_cvt_pknorm_u16_f32", self.wavec("disasm part.bin --target gfx900").stdout)

    def test_the_main_shader_must_suit_the_part(self) -> None:
        self.refuses(1, "no vertex shader", "prolog a.frag --target gfx900")
        self.refuses(1, "no fragment shader", "epilog scale.comp --target gfx900")
        self.refuses(2, "needs -o", "prolog a.vert --target gfx900 --format raw")
