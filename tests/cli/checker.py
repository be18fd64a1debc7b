"""check, as a command."""

import json

from program import ProgramTest

LOOP = """loop:
    v_add_f32 v2, v2, v1
    global_load_dword v1, v0, s[0:1]
    s_cbranch_scc0 loop
    s_endpgm
"""


class Check(ProgramTest):
    def test_a_fault_is_explained_and_then_fixed(self) -> None:
        self.write("sum.s", LOOP)
        found = self.wavec("check sum.s --target gfx900", status=1).stdout
        self.assertRegex(found, r"\Asum.s:2: fault: .* v1, .*\[read-before-wait\]\n")
        self.assertIn("3 -> 2", found)
        self.wavec("check sum.s --target gfx900 --fix -o fixed.s")
        self.assertEqual(self.wavec("check fixed.s --target gfx900 --strict").stdout, "")

    def test_a_folder_gives_a_json_line_for_each_file(self) -> None:
        self.write("code/a.s", LOOP)
        self.wavec("asm code/a.s --target gfx900 -o code/b.bin")
        self.write("code/c.s", "s_waitcnt vmcnt(0)\ns_endpgm\n")
        lines = self.wavec("check code --target gfx900 --format json", status=1).stdout
        text, raw, advised = map(json.loads, lines.splitlines())
        self.assertEqual(text["findings"][0]["producer"]["line"], 3)
        self.assertEqual(raw["findings"][0]["producer"]["offset"], 4)
        self.assertEqual(raw["findings"][0]["cure"], ["s_waitcnt vmcnt(0)"])
        self.assertEqual([text["clean"], raw["clean"], advised["clean"]], [False, False, True])
        self.assertEqual(advised["findings"][0]["kind"], "advice")

    def test_advice_leaves_the_exit_status_alone(self) -> None:
        self.write("idle.s", "s_waitcnt vmcnt(0)\ns_endpgm\n")
        self.assertIn("redundant-wait", self.wavec("check idle.s --target gfx900").stdout)

    def test_code_that_cannot_be_followed_is_not_clean_even_if_fixed(self) -> None:
        self.write("jump.s", "s_setpc_b64 s[0:1]\n")
        result = self.wavec("check jump.s --target gfx900 --fix -o out.s", status=1)
        self.assertIn("unfollowed", result.stderr)

    def test_our_own_objects_pass_the_strict_check(self) -> None:
        for target in ("gfx900", "gfx1100"):
            self.wavec(f"compile histogram.comp --target {target} --format hsaco -o k.hsaco")
            self.assertEqual(self.wavec("check k.hsaco --strict --no-advice").stdout, "")

    def test_refusals(self) -> None:
        self.write("sum.s", LOOP)
        self.wavec("asm sum.s --target gfx900 -o sum.bin")
        self.refuses(1, "needs assembly", "check sum.bin --target gfx900 --fix -o out.s")
        self.refuses(1, "is a shader", "check scale.comp --target gfx900")
        self.refuses(2, "-o", "check sum.s --target gfx900 --fix")
        self.refuses(2, "target", "check sum.s")
