"""compile, run, opt and targets, as scripts and people use them."""

import json
import struct

from program import EXAMPLES, WAVEC, ProgramTest

CONTRACT = """file stage target wave_size instructions code_size sgprs vgprs spilled_sgprs
    spilled_vgprs lds_bytes scratch_bytes waves_per_simd copies branches vmem_clauses smem_clauses
    presched_sgprs presched_vgprs valu salu vmem smem vopd latency inv_throughput hash
    compile_us""".split()

HLSL = """RWStructuredBuffer<float> values : register(u0);
[numthreads(64, 1, 1)]
void twice(uint3 id : SV_DispatchThreadID) { values[id.x] *= FACTOR; }
"""


class Usage(ProgramTest):
    def test_every_command_has_help(self) -> None:
        overview = self.wavec("--help").stdout
        names = [line.split()[0] for line in overview.splitlines() if line.startswith("  ")]
        self.assertIn("compile", names)
        for name in names:
            self.assertIn(f"Usage: wavec {name}", self.wavec(f"{name} --help").stdout)
        self.assertEqual(self.wavec("help run").stdout, self.wavec("run -h").stdout)
        self.assertEqual(self.wavec("", status=2).stderr, overview)

    def test_mistakes_are_named(self) -> None:
        self.refuses(2, "unknown command 'build'", "build")
        self.refuses(2, "--target is required", "compile scale.comp")
        self.refuses(2, "unknown target 'gfx5'", "compile scale.comp --target gfx5 -o out")
        self.refuses(2, "--target needs a value", "compile scale.comp --target")
        for words, extra in [("unknown option --fast", "--fast"), ("32 or 64", "--wave 16"),
                             ("0, 2 or 3", "-O1"), ("ID=VALUE", "--spec 3"), ("-j", "-j 0"),
                             ("needs -o", "--format elf"), ("no pass named", "--skip magic"),
                             ("hsa ABI", "--abi vulkan -o a.hsaco"), ("vgprs>64", "--fail-if x"),
                             ("must name a folder", "histogram.comp -o out.s"),
                             ("unknown option --ver;", "--ver"), ("has --wave", "--wav 32"),
                             ("option --wav;", "--wav=32")]:
            self.refuses(2, words, f"compile scale.comp --target gfx900 {extra}")

    def test_targets(self) -> None:
        self.assertRegex(self.wavec("targets").stdout, r"gfx1100 +GFX11 +32, 64 +navi31")
        self.assertIn("gfx1030", self.wavec("targets", "rx 6800").stdout)


class Compile(ProgramTest):
    def assemble_with_llvm(self, name: str, target: str) -> bytes:
        self.tool("llvm-mc-22", "-triple=amdgcn", f"-mcpu={target}", "-filetype=obj", name,
                  "-o", "theirs.o")
        self.tool("llvm-objcopy-22", "-O", "binary", "-j", ".text", "theirs.o", "theirs")
        return self.read("theirs")

    def test_json_has_every_key_of_the_contract(self) -> None:
        stats = self.statistics("compile histogram.comp --target NAVI31 --repeat 2 -o a.bin")
        self.assertLessEqual(set(CONTRACT), set(stats))
        self.assertEqual((stats["target"], stats["lds_bytes"]), ("gfx1100", 1024))
        self.assertLess(stats["code_size"], len(self.read("a.bin")))
        self.assertEqual(self.statistics("compile scale.comp --target gfx900 --wave 32")
                         ["wave_size"], 64)

    def test_the_listing_assembles_to_the_raw_bytes(self) -> None:
        self.tool("glslangValidator", "--target-env", "vulkan1.3", "-o", "a.spv",
                  str(EXAMPLES.parent / "tests/shaders/faults/every_conversion.comp"))
        for target in ("gfx601", "gfx803", "gfx908", "gfx942", "gfx1030", "gfx1100"):
            self.write("a.s", self.wavec(f"compile a.spv --target {target}").stdout)
            self.wavec(f"compile a.spv --target {target} --format raw -o ours")
            self.assertEqual(self.read("ours"), self.assemble_with_llvm("a.s", target), target)

    def test_llvm_takes_the_high_halves_that_we_print(self) -> None:
        self.write("a.s", "v_cndmask_b16 v6.h, v14.h, v18.l, vcc_lo\n"
                   "v_fmac_f16_e64 v4.h, -v1.l, v2.h\nv_add_nc_u16 v6.h, v1.h, v2.l\n")
        self.wavec("asm a.s --target gfx1100 -o ours.bin")
        self.wavec("disasm ours.bin --target gfx1100 -o b.s")
        self.assertEqual(self.read("ours.bin"), self.assemble_with_llvm("b.s", "gfx1100"))

    def test_objects_are_read_by_llvm(self) -> None:
        self.wavec("compile scale.comp --target gfx1030 -o a.o")
        self.assertIn(".AMDGPU.config", self.tool("llvm-readelf-22", "-S", "a.o").stdout)
        self.wavec("compile scale.comp --target gfx1030 -o a.hsaco")
        notes = self.tool("llvm-readelf-22", "--notes", "a.hsaco")
        self.assertEqual(notes.stderr, "")
        for word in ("set0_binding0_size", "push_constants", "main.kd"):
            self.assertIn(word, notes.stdout)

    def test_every_command_reads_an_extension_alike(self) -> None:
        self.write("a.vert", "#version 450\nvoid main() {}\n")
        for command in ("compile scale.comp", "prolog a.vert", "trap-handler"):
            self.wavec(f"{command} --target gfx900 -o a.s")
            self.wavec(f"{command} --target gfx900 -o a.bin")
            self.wavec("asm a.s --target gfx900 -o again.bin")
            self.assertEqual(self.read("again.bin"), self.read("a.bin"), command)
        self.refuses(2, "not assembly", "asm a.s --target gfx900 -o a.s")
        self.refuses(2, "cannot be an hsaco", "prolog a.vert --target gfx900 -o a.co")
        self.refuses(2, "only as raw code", "trap-handler --target gfx900 -o a.o")

    def test_bad_input_leaves_no_output(self) -> None:
        self.write("empty.spv", b"")
        self.write("cut.spv", struct.pack("<6I", 0x07230203, 0x10000, 0, 9, 0, 0x90011))
        self.write("notes.txt", "Dear reader")
        self.write("typo.comp", "#version 450\nvoid main() { oops; }\n")
        self.write("a.task", "#version 450\n#extension GL_EXT_mesh_shader : require\n"
                   "void main() {}\n")
        for name, words in [("absent.spv", "No such file"), ("empty.spv", "empty.spv: "),
                            ("cut.spv", "cut.spv: "), ("notes.txt", "not SPIR-V, GLSL or HLSL"),
                            ("typo.comp", "typo.comp:2: 'oops'"), ("a.task", "not supported")]:
            self.refuses(1, words, f"compile {name} --target gfx1100 -o out.bin")

    def test_a_folder_goes_on_past_a_bad_file(self) -> None:
        self.write("in/a.comp", self.read("scale.comp"))
        self.write("in/b.spv", b"\0" * 40)
        self.write("in/deep/c.comp", self.read("histogram.comp"))
        result = self.wavec("compile in --target gfx900 -j 2 -o out/ --stats=csv", status=1)
        self.assertEqual([row.split(",")[1] for row in result.stdout.splitlines()],
                         ["Pipeline hash", "in/a.comp", "in/deep/c.comp"])
        self.assertRegex(result.stderr, r"in/b.spv: .*\nwavec: 1 of 3 files failed\n")
        self.assertEqual(sorted(p.name for p in self.folder.rglob("*.o")), ["a.comp.o", "c.comp.o"])
        self.write("other/a.comp", self.read("scale.comp"))
        self.refuses(2, "both be written", "compile in other --target gfx900 -o out/")

    def test_a_terminal_gets_a_progress_bar(self) -> None:
        script = "import pty, sys; pty.spawn(sys.argv[1:])"
        shown = self.tool("python3", "-c", script, str(WAVEC), "compile", ".", "--target", "gfx900")
        self.assertRegex(shown.stdout, r"\[#+ +\] 1 of 2")

    def test_budgets(self) -> None:
        self.wavec("compile scale.comp --target gfx900 --fail-if vgprs>64")
        self.refuses(1, "vgprs is 4", "compile scale.comp --target gfx900 -o a.s --fail-if",
                     "vgprs >= 4")
        self.refuses(2, "no statistic 'reg'", "compile scale.comp --target gfx900 --fail-if reg>1")

    def test_layouts(self) -> None:
        binding = {"set": 0, "binding": 0, "type": "storage_buffer", "offset": 320}
        line = "compile scale.comp --target gfx900 --layout l.json"
        self.write("l.json", "\ufeff" + json.dumps({"address_high": "0x8000",
                                                    "bindings": [binding]}))
        self.assertRegex(self.wavec(line).stdout, r"s_load_dwordx4 .*0x140")
        for words, layout in [("bindings[0].offset must be", [binding | {"offset": -4}]),
                              ("bindings[0].size is not a key", [binding | {"size": 1}]),
                              ("bindings[1].set is missing", [binding, {}]),
                              ("binding 0 is used by the shader but not in the layout", [])]:
            self.write("l.json", json.dumps({"bindings": layout}))
            self.refuses(1, words, line)
        self.write("l.json", '{\n"bindings": [,]}')
        self.refuses(1, "l.json:2:", line)

    def test_switches_for_finding_faults(self) -> None:
        line = "compile histogram.comp --target gfx1100"
        plain = self.wavec(line).stdout
        for switch in ("--force-waits", "--skip number-values,combine,schedule", "-O0"):
            self.assertNotEqual(self.wavec(f"{line} --verify {switch}").stdout, plain)
        self.assertRegex(self.wavec(f"{line} --time-passes").stderr, r"select +[\d.]+ us")

    def test_a_dump_is_input_for_opt(self) -> None:
        for name, step in [("a.ir", "lower-stage"), ("a.mir", "insert-exec")]:
            dump = self.wavec(f"compile scale.comp --target gfx900 --dump-after {step}").stderr
            self.write(name, dump)
            self.assertEqual(self.wavec(f"opt {name} --target gfx900").stdout.strip(),
                             dump.split("\n", 1)[1].strip())
        self.refuses(2, "'spill' takes mir, not ir", "opt a.ir --passes=spill")
        self.write("bad.ir", "\n%1:32 = frob")
        self.refuses(1, "bad.ir:2:", "opt bad.ir")


class Run(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("in", struct.pack("<100f", *range(100)))
        self.write("push", struct.pack("<f", 3))

    def assert_scaled(self, factor: int) -> None:
        self.assertEqual(self.read("out"), struct.pack("<100f", *range(0, 100 * factor, factor)))

    def test_both_abis(self) -> None:
        for abi in ("vulkan", "hsa"):
            self.wavec(f"run scale.comp --target gfx90a --abi {abi} --groups 2,1,1 --push push "
                       "--buffer 0:0=in --save 0:0=out")
            self.assert_scaled(3)

    def test_hlsl(self) -> None:
        self.write("shader", HLSL)
        self.wavec("run shader --entry twice -DFACTOR=2 --target gfx1201 --groups 2 "
                   "--buffer 0:0=in --save 0:0=out")
        self.assert_scaled(2)

    def test_what_is_missing_is_named(self) -> None:
        line = "run scale.comp --target gfx900 --groups 1,1,1"
        self.refuses(1, "add --buffer 0:0=FILE", f"{line} --push push")
        self.refuses(1, "reads 4 bytes of push constants", f"{line} --buffer 0:0=in --save 0:0=out")
        self.refuses(1, "no index 1", f"{line} --push push --buffer 0:0:1=in")
        self.refuses(2, "has no --buffer to save", f"{line} --buffer 0:0=in --save 0:1=out")
        self.refuses(2, "SET:BINDING", f"{line} --buffer 0=in")
        self.refuses(2, "X,Y,Z", f"{line} --groups 1x1")
        self.refuses(2, "not 'race'", f"{line} --allow hazards,race")
        self.write("a.vert", "#version 450\nvoid main() {}\n")
        self.refuses(1, "a.vert is no compute shader", "run a.vert --target gfx900 --groups 1")

    def test_exec_hands_on_each_allowed_fault(self) -> None:
        seen = self.wavec("exec --allow unaligned --allow races,hazards -- printenv WAVEC_ALLOW")
        self.assertEqual(seen.stdout, "hazards,races,unaligned\n")
        self.refuses(2, "not 'racing'", "exec --allow racing -- true")

    def test_nothing_is_saved_unless_all_goes_well(self) -> None:
        line = "run scale.comp --target gfx900 --groups 1 --push push --buffer 0:0=in --save 0:0=a"
        self.refuses(1, "budget", f"{line} --budget 3")
        self.refuses(1, "cannot write", f"{line} --save 0:0=no/out")
