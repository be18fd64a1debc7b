"""analyze, the tables of statistics, and diff."""

import csv
import io

from program import ProgramTest

SLOW = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
void main()
{
    uint table[300];
    for (uint i = 0; i < data[0]; i++)
        table[i] = data[i + gl_LocalInvocationID.x];
    data[gl_LocalInvocationID.x] = table[data[gl_LocalInvocationID.x]];
}
"""

BEFORE = """Database,Pipeline hash,Executable name,Instructions,Subgroups per SIMD,Latency
gfx900,a.spv,Compute Shader,1000,4,12000
gfx900,"b, c.spv",Compute Shader,50,10,300
gfx900,old.spv,Compute Shader,7,10,30
"""

AFTER = """Database,Pipeline hash,Executable name,Instructions,Subgroups per SIMD,Latency
gfx900,new.spv,Compute Shader,7,10,30
gfx900,"b, c.spv",Compute Shader,55,10,300
gfx900,a.spv,Compute Shader,900,5,12000
"""

SAVED_AGAIN = ("\ufeffMy shaders;;;;;\r\n;;;;;\r\n"
               "Database;Pipeline hash;Executable name;latency;Instructions;Subgroups_per_SIMD\r\n"
               "gfx900;a.spv;Compute Shader;1,20E+04;1.000;4,00\r\n;;;;;\r\n\r\n"
               "gfx900;b,\u00a0c.spv;Compute Shader;300;50,0;10\r\n"
               "gfx900;old.spv;Compute Shader;30;7;10\r\n")


class Analyze(ProgramTest):
    def test_every_form_of_a_shader_gets_the_same_estimate(self) -> None:
        machine = "--target gfx1100 --wave 64"
        compiled = self.statistics(f"compile histogram.comp {machine} -o a.bin")
        self.wavec(f"compile histogram.comp {machine} -o a.s")
        self.wavec(f"compile histogram.comp {machine} -o a.o")
        for name in ("histogram.comp", "a.bin", "a.s", "a.o"):
            block = "" if name == "histogram.comp" else "--block 256,1,1"
            seen = self.statistics(f"analyze {name} {machine} {block}")
            for key in ("instructions", "code_size", "valu", "latency", "inv_throughput"):
                self.assertEqual(seen[key], compiled[key], f"{key} of {name}")
            self.assertEqual("copies" in seen, name == "histogram.comp")

    def test_a_code_object_tells_its_own_launch(self) -> None:
        compiled = self.statistics("compile histogram.comp --target gfx1030 -o a.hsaco")
        seen = self.statistics("analyze a.hsaco")
        for key in ("target", "wave_size", "lds_bytes", "waves_per_simd", "inv_throughput"):
            self.assertEqual(seen[key], compiled[key], key)
        self.refuses(1, "no function named 'other'", "analyze a.hsaco --entry other")

    def test_a_function_and_a_kernel_share_their_columns(self) -> None:
        self.write("k.cl", "__attribute__((noinline)) int f(int x) { return 3 * x; }\n"
                   "kernel void k(global int *p) { *p = f(*p); }\n")
        self.tool("clang-22", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx900", "-nogpulib", "-O2",
                  "k.cl", "-o", "k.hsaco")
        table = self.wavec("analyze k.hsaco --stats=csv").stdout
        rows = {row["Executable name"]: row for row in csv.DictReader(io.StringIO(table))}
        self.assertEqual([rows[name]["LDS size"] for name in "fk"], ["N/A", "0"])
        self.assertEqual([rows[name]["Format version"] for name in "fk"], ["1", "1"])

    def test_the_listing_ties_stalls_to_source_lines(self) -> None:
        text = self.wavec("analyze scale.comp --target gfx1100").stdout
        self.assertIn("; scale.comp:9: values[gl_GlobalInvocationID.x] *= factor;", text)
        self.assertRegex(text, r"\n +\d+ +3\d\d vmcnt +\d+ +\d+ +s_waitcnt")
        self.assertIn("Bottleneck: latency", text)

    def test_lines_of_included_files_and_of_both_kinds_of_debug_information(self) -> None:
        self.write("part.glsl", "float twice(float x)\n{\n    return sqrt(x);\n}\n")
        self.write("a.comp", self.read("scale.comp").decode()
                   .replace("// Multiplies", "#extension GL_GOOGLE_include_directive : require\n//")
                   .replace("void main", '#include "part.glsl"\nvoid main')
                   .replace("*= factor", "*= twice(factor)"))
        plain = self.statistics("compile a.comp --target gfx900")["hash"]
        for switch in ("-g", "-gVS"):
            self.tool("glslangValidator", "-V", switch, "a.comp", "-o", "a.spv")
            self.assertEqual(self.statistics("compile a.spv --target gfx900")["hash"], plain)
            self.assertRegex(self.wavec("analyze a.spv --target gfx900").stdout,
                             r"; \S+:3.*\n.*v_sqrt_f32")
        self.assertIn("; part.glsl:3: return sqrt(x);",
                      self.wavec("analyze a.comp --target gfx900").stdout)

    def test_a_list_of_targets_is_one_table(self) -> None:
        text = self.wavec("analyze scale.comp --target", "gfx900,RX 6800").stdout
        self.assertRegex(text, r" +gfx900 +gfx1030\nWave size +64 +64\nInstructions +\d+ +\d+\n")
        self.refuses(2, "one target", "analyze scale.comp --target gfx900,gfx1030 --cfg a.dot")

    def test_the_forms_of_rga(self) -> None:
        self.wavec("analyze histogram.comp --target gfx900 --cfg g --livereg v --livereg-sgpr s")
        self.assertIn("s_barrier", self.tool("dot", "-Tsvg", "g").stdout)
        rows = self.read("v").decode()
        self.assertRegex(rows, r"\A +1 \| +\d+ \| [ :^vx]+ \| b0: \w+")
        self.assertRegex(
            rows, r"Maximum # VGPR used \d+, VGPRs allocated by HW: \d+ \(\d+ requested\)")
        self.assertRegex(self.read("s").decode(), r"Maximum # SGPR used \d+, SGPRs allocated : \d+")
        table = self.wavec("compile histogram.comp --target gfx900 --stats=rga").stdout
        row = next(csv.DictReader(io.StringIO(table)))
        self.assertEqual((row["USED_LDS_BYTES"], row["CL_WORKGROUP_X_DIMENSION"]), ("1024", "256"))

    def test_warnings_come_on_request(self) -> None:
        self.write("slow.comp", SLOW)
        self.assertEqual(self.wavec("compile slow.comp --target gfx900").stderr, "")
        self.assertRegex(self.wavec("compile slow.comp --target gfx900 --warn").stderr,
                         r"slow.comp:8: warning: 1200 bytes .* \[scratch-array\]")
        self.assertIn("[spill]", self.wavec("compile histogram.comp --target gfx900 --warn "
                                            "--starve-registers").stderr)


class Diff(ProgramTest):
    def diff(self, before: str | bytes) -> str:
        self.write("before.csv", before)
        self.write("after.csv", AFTER)
        return self.wavec("diff before.csv after.csv").stdout

    def test_helped_and_hurt(self) -> None:
        report = self.diff(BEFORE)
        for line in ("GAINED: new.spv", "LOST: old.spv", "2 of 2 shared shaders are affected",
                     "total Instrs in shared programs: 1050 -> 955 (-9.05%)",
                     "helped a.spv: 1000 -> 900 (-10.00%)", "HURT   b, c.spv: 50 -> 55 (+10.00%)",
                     "helped a.spv: 4 -> 5 (+25.00%)"):
            self.assertIn(line, report)
        self.assertNotIn("Latency", report)

    def test_a_spreadsheet_changes_nothing(self) -> None:
        self.assertEqual(self.diff(SAVED_AGAIN), self.diff(BEFORE))
        self.assertEqual(self.diff(SAVED_AGAIN.replace(";", "\t").encode("utf-16-le")),
                         self.diff(BEFORE))

    def test_what_cannot_be_read_is_named(self) -> None:
        self.write("after.csv", AFTER)
        for words, text in [("csv:2: Instructions is '10.5'", BEFORE.replace("1000", "10.5")),
                            ("no column 'Pipeline hash'", "a,b\n1,2\n"),
                            ("are both a.spv", BEFORE.replace("old.spv", "a.spv")),
                            ("before.csv:3: a quote is never closed", BEFORE.replace('v"', "v")),
                            ("before.csv:3: '300' is in no column", BEFORE.replace('"', ""))]:
            self.write("before.csv", text)
            self.refuses(1, words, "diff before.csv after.csv")

    def test_names_stay_text(self) -> None:
        name = '=SUM(1,2)".comp'
        self.write(name, self.read("histogram.comp"))
        for level in "02":
            table = self.wavec(f"compile -O{level} --target gfx900 --stats=csv", name).stdout
            self.assertEqual(next(csv.DictReader(io.StringIO(table)))["Pipeline hash"], "'" + name)
            self.write(f"{level}.csv", table)
        self.assertIn(f"helped {name}: ", self.wavec("diff 0.csv 2.csv").stdout)
