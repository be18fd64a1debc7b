"""run, on code objects that clang made."""

import struct

from program import ProgramTest

OPENCL = """
typedef struct { int a, b, c; } triple;

kernel void mix(global long *out, char a, ushort b, triple c, long d, double e, local long *spare)
{
    uint x = __builtin_amdgcn_workitem_id_x(), y = __builtin_amdgcn_workgroup_id_y();
    ((volatile local long *)spare)[x] = a + b + c.c + d + (long)e;
    out[y * __builtin_amdgcn_workgroup_size_x() + x] = ((volatile local long *)spare)[x] + x + y;
}

kernel __attribute__((reqd_work_group_size(2, 1, 1))) void twice(global float *values, float by)
{
    values[__builtin_amdgcn_workitem_id_x()] *= by;
}
"""

HIP = """
__attribute__((device)) int calls = 40;
extern __attribute__((shared)) int spare[];

extern "C" __attribute__((global)) void count(int *out)
{
    ((volatile int *)spare)[200] = ++calls;
    *out = ((volatile int *)spare)[200];
}
"""


class Kernels(ProgramTest):
    def build(self, target: str, *flags: str) -> None:
        self.write("k.cl", OPENCL)
        self.write("in", struct.pack("2f", 1, 3))
        self.tool("clang-22", "-target", "amdgcn-amd-amdhsa", f"-mcpu={target}", "-nogpulib",
                  "-O2", *flags, "k.cl", "-o", "k.hsaco")

    def test_every_kind_of_argument(self) -> None:
        self.write("zeros", bytes(32))
        self.write("triple", struct.pack("3i", 1, 2, 300))
        for target, version in ("gfx803", 4), ("gfx90a", 5), ("gfx1201", 6):
            self.build(target, f"-mcode-object-version={version}")
            self.wavec("run k.hsaco --entry mix --groups 1,2 --block 2 --arg buffer=zeros"
                       " --arg i8=-128 --arg u16=0xffff --arg struct=triple --arg i64=-5000000000"
                       " --arg f64=1e10 --arg local=16 --save 0=out")
            self.assertEqual(struct.unpack("4q", self.read("out")),
                             tuple(5000065707 + n for n in (0, 1, 1, 2)))

    def test_trace_and_count(self) -> None:
        self.build("gfx1100")
        lines = self.wavec("run k.hsaco --entry twice --groups 1 --arg buffer=in --arg f32=2"
                           " --trace --count").stdout.splitlines()
        self.assertEqual(lines[-1], f"{len(lines) - 1} instructions executed")
        self.assertRegex("\n".join(lines), r"`v_mul_f32 .*` v\d\[0\]=0x40000000,\[1\]=0x40c00000")

    def test_a_bundle_with_variables_and_dynamic_lds(self) -> None:
        self.write("k.hip", HIP)
        self.write("zero", bytes(4))
        self.tool("clang-22", "--offload-arch=gfx900", "--offload-arch=gfx1100", "-nogpulib",
                  "-nogpuinc", "--offload-device-only", "-O2", "k.hip", "-o", "k.co")
        line = "run k.co --groups 1 --block 1 --arg buffer=zero --save 0=out"
        self.refuses(1, "gfx1100", line)
        self.refuses(1, "lane 0", f"{line} --target gfx900")
        for target in "gfx900", "gfx1100":
            self.wavec(f"{line} --target {target} --lds 804")
            self.assertEqual(self.read("out"), struct.pack("i", 41))

    def test_mistakes_are_named(self) -> None:
        self.build("gfx1100")
        line = "run k.hsaco --groups 1 --arg buffer=in --save 0=out"
        self.refuses(1, "one of its kernels: mix, twice", line)
        self.refuses(2, "--block", f"{line} --entry mix")
        line += " --entry twice"
        self.refuses(1, "takes 2 arguments", line)
        self.refuses(1, "argument 1 of twice", f"{line} --arg f64=2")
        self.refuses(2, "no u8", f"{line} --arg u8=256")
        self.refuses(2, "--arg takes", f"{line} --arg 5")
        line += " --arg f32=2"
        self.refuses(1, "requires --block 2,1,1", f"{line} --block 3")
        self.refuses(2, "is no buffer", f"{line} --save 1=other")
        self.refuses(2, "is for shaders", f"{line} --push in")
        self.refuses(1, "not for gfx900", f"{line} --target gfx900")
        self.refuses(2, "is for a kernel", "run scale.comp --target gfx900 --groups 1 --block 1")
