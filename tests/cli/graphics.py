"""Graphics shaders, pipelines and their state on the command line."""

import json
import shutil
import struct

from program import EXAMPLES, ProgramTest

PIPELINE = "compile --pipeline lit.vert lit.frag"

POINTS = """#version 450
layout(triangles) in;
layout(points, max_vertices = 1) out;
void main() { gl_Position = gl_in[1].gl_Position; EmitVertex(); }
"""

WIDE = """#version 450
%s
layout(location = 0) out vec4 wide[%d];
void main() {
    for (int i = 0; i < wide.length(); i++)
        wide[i] = vec4(i);
    %s;
}
"""


class Graphics(ProgramTest):
    def setUp(self):
        super().setUp()
        for name in ("lit.vert", "lit.frag", "lit.json"):
            shutil.copy(EXAMPLES / name, self.folder)
        self.write("points.geom", POINTS)

    def stages(self, line):
        rows = map(json.loads, self.wavec(line, "--stats=json", "--verify").stdout.splitlines())
        return [(row["stage"], row["hardware_stage"]) for row in rows]

    def test_each_generation_has_its_hardware_shaders(self):
        line = "compile --pipeline lit.frag points.geom lit.vert --target"
        fragment, copy = ("fragment", "ps"), ("copy", "vs")
        self.assertEqual(self.stages(f"{line} gfx803"),
                         [("vertex", "es"), ("geometry", "gs"), copy, fragment])
        self.assertEqual(self.stages(f"{line} gfx900"), [("vertex+geometry", "gs"), copy, fragment])
        self.assertEqual(self.stages(f"{line} gfx1201"), [("vertex+geometry", "ngg"), fragment])

    def test_a_pipeline_drops_and_packs_varyings(self):
        alone = self.wavec("compile lit.vert --target gfx900").stdout
        linked = self.wavec(f"{PIPELINE} --target gfx900").stdout
        self.assertEqual(alone.count("exp param"), 4)  # with the primitive ID
        self.assertEqual(linked.count("exp param"), 2)

    def test_a_lone_shader_exports_all_its_varyings_or_is_refused(self):
        self.write("fits.vert", WIDE % ("", 31, ""))  # with the primitive ID
        listing = self.wavec("compile fits.vert --target gfx900").stdout
        self.assertEqual(listing.count("exp param"), 32)
        clip, points = "gl_ClipDistance[0] = 1", "layout(points) in; layout(points) out;"
        for name, parts in [
                ("full.vert", ("", 32, "")),
                ("clips.vert", ("", 31, clip)),
                ("clips.tese", ("layout(quads) in;", 31, clip)),
                ("clips.geom", (f"{points} layout(max_vertices = 1) out;", 32,
                                f"{clip}; EmitVertex()"))]:
            self.write(name, WIDE % parts)
            self.refuses(1, "more than the 32 varyings", f"compile {name} --target gfx1100")
        self.wavec("compile --pipeline full.vert lit.frag --target gfx1100")

    def test_each_shader_has_a_file_with_its_registers(self):
        self.wavec(f"{PIPELINE} --target gfx900 --layout lit.json -o lit.o")
        self.assertIn(struct.pack("<I", 0xb128), self.read("lit.vs.o"))
        self.assertIn(struct.pack("<I", 0x286cc), self.read("lit.ps.o"))
        self.assertIn("image_sample", self.wavec("disasm lit.ps.o").stdout)
        self.wavec("check lit.vs.o")
        self.assertGreater(self.statistics("analyze lit.ps.o")["latency"], 320)

    def test_the_layout_decides_the_formats(self):
        listing = self.wavec(f"{PIPELINE} --target gfx1030 --layout lit.json").stdout
        self.assertIn("BUF_FMT_2_10_10_10_SNORM", listing)
        self.assertIn("BUF_FMT_16_16_UNORM", listing)

    def test_a_wrong_layout_names_its_key(self):
        attribute = {"location": 0, "format": "R8_UNORM"}
        for words, state in [
                ("graphics.sample is not a key", {"sample": 4}),
                ("graphics.samples must be a power of two", {"samples": 3}),
                ("graphics.no_ngg must be true or false", {"no_ngg": 1}),
                ("graphics.color_targets is missing", {"alpha_to_coverage": True}),
                ("graphics.attributes[0].format must name", {"attributes": [{"location": 0}]}),
                ("graphics.attributes[1].location is that", {"attributes": [attribute] * 2}),
                ("graphics.color_targets[0].location must be from 0 to 7",
                 {"color_targets": [{**attribute, "location": 8}]})]:
            self.write("bad.json", json.dumps({"graphics": state}))
            self.refuses(1, words, f"{PIPELINE} --target gfx900 --layout bad.json -o out.s")

    def test_what_is_no_pipeline_is_refused(self):
        self.write("cut.spv", b"\x03\x02\x23\x07")
        self.refuses(1, "cut.spv: module 1", "compile --pipeline lit.vert cut.spv --target gfx900")
        self.refuses(1, "two vertex", "compile --pipeline lit.vert lit.vert --target gfx900")
        self.refuses(1, "by itself", "compile --pipeline lit.vert scale.comp --target gfx900")
        self.refuses(1, "gfx942 has no graphics", "compile lit.frag --target gfx942")
        self.refuses(1, "only for compute", "compile lit.frag --target gfx900 -o lit.hsaco")
