/* The trap handler, written as assembly, since it is built once for a device.
 *
 * All that it owns are the trap temporaries, of which GFX8 has twelve and GFX12 keeps ttmp7 to
 * ttmp9 for the workgroup's IDs. So it borrows v0: first one lane, to claim a record, and then,
 * once that holds them, all. Its descriptor adds four bytes for each lane, so that no register is
 * needed for addresses. Nothing in it depends on the size of the wave.
 *
 *     ttmp0, ttmp1   the hardware's: the address, and the trap's ID
 *     ttmp2, ttmp3   exec
 *     ttmp4, ttmp5   the register with SCC in it, and m0
 *     ttmp6          lane 0 of v0, and later the offset in a loop */
#include "stage/trap_handler.h"

#include "isa/trap.h"
#include "wavec_trap.h"

#include <stddef.h>

#define FIELD(name) ((unsigned)offsetof(wavec_trap_record, name))

/* The descriptor: a stride of four, and each lane's number as its index. */
enum { STRIDE = 4 << 16, RECORDS = 1 << 24, ADDS_LANE = 0x807fac };
enum { CHECKS_INDEX = 1 << 28, RESOURCE_LEVEL = 1 << 24 };

enum { STATUS_NO_VGPRS = 24, MODE_INDEXES_VGPRS = 27 };

typedef struct writer {
    text source;
    const isa_chip *chip;
    isa_trap_registers registers;
    unsigned descriptor, spare; /* trap temporaries: the first of four, and one */
} writer;

#define PUT(w, ...) (text_printf(&(w)->source, __VA_ARGS__), text_append(&(w)->source, "\n"))

static void wait_for_all(writer *w)
{
    if (w->chip->has_split_counters) {
        PUT(w, "s_wait_idle");
        return;
    }
    PUT(w, "s_waitcnt 0");
    if (w->chip->has_store_counter)
        PUT(w, "s_waitcnt_vscnt null, 0");
}

static void set_exec(writer *w, int low, int high)
{
    PUT(w, "s_mov_b32 exec_lo, %d\ns_mov_b32 exec_hi, %d", low, high);
}

/* Of v0, past the caches. With a null `moving`, the offset is only the constant one. */
static void access_memory(writer *w, const char *op, const char *moving, unsigned offset)
{
    bool has_scopes = w->chip->generation >= GFX12;
    bool is_atomic = strstr(op, "atomic");

    PUT(w, "buffer_%s v0, off, ttmp[%u:%u], %s offset:%u %s", op, w->descriptor, w->descriptor + 3,
        moving       ? moving
        : has_scopes ? "null"
                     : "0",
        offset,
        !has_scopes ? "glc"
        : is_atomic ? "th:TH_ATOMIC_RETURN scope:SCOPE_SYS"
                    : "scope:SCOPE_SYS");
}

static void save(writer *w, const char *scalar, unsigned offset)
{
    PUT(w, "v_mov_b32 v0, %s", scalar);
    access_memory(w, "store_dword", NULL, offset);
}

static void enter(writer *w)
{
    isa_generation generation = w->chip->generation;

    wait_for_all(w);
    PUT(w, "s_getreg_b32 ttmp4, hwreg(%u)", w->registers.status);
    if (generation >= GFX11) { /* a wave that has given back its VGPRs is all but over */
        PUT(w, "s_getreg_b32 ttmp6, hwreg(HW_REG_STATUS)");
        PUT(w, "s_bitcmp1_b32 ttmp6, %d\ns_cbranch_scc1 end", STATUS_NO_VGPRS);
    }
    PUT(w, "s_mov_b32 ttmp2, exec_lo\ns_mov_b32 ttmp3, exec_hi");
    PUT(w, "s_mov_b32 ttmp5, m0\ns_mov_b32 m0, 0"); /* VGPR indexing, if on, then affects nothing */
    if (generation < GFX11)
        PUT(w, "v_clrexcp");
}

static void describe_trap_memory(writer *w)
{
    isa_generation generation = w->chip->generation;
    unsigned d = w->descriptor;

    if (generation >= GFX11) {
        PUT(w, "s_sendmsg_rtn_b64 ttmp[%u:%u], sendmsg(MSG_RTN_GET_TMA)", d, d + 1);
        wait_for_all(w);
    } else if (generation >= GFX9) {
        PUT(w, "s_getreg_b32 ttmp%u, hwreg(HW_REG_TMA_LO)", d);
        PUT(w, "s_getreg_b32 ttmp%u, hwreg(HW_REG_TMA_HI)", d + 1);
    } else {
        PUT(w, "s_mov_b64 ttmp[%u:%u], tma", d, d + 1);
    }
    if (generation >= GFX9)
        PUT(w, "s_lshl_b64 ttmp[%u:%u], ttmp[%u:%u], 8", d, d + 1, d, d + 1);
    PUT(w, "s_and_b32 ttmp%u, ttmp%u, 0xffff", d + 1, d + 1);
    PUT(w, "s_or_b32 ttmp%u, ttmp%u, %d", d + 1, d + 1, STRIDE);
    PUT(w, "s_mov_b32 ttmp%u, %d", d + 2, RECORDS);
    PUT(w, "s_mov_b32 ttmp%u, %d", d + 3,
        ADDS_LANE | (generation >= GFX10_1 ? CHECKS_INDEX : 0) |
            (generation >= GFX10_1 && generation < GFX11 ? RESOURCE_LEVEL : 0));
}

/* Moves the descriptor to a record of the wave's own, or else goes to `leave`. The record's number
 * passes through the descriptor's third word, for want of another register. */
static void claim_record(writer *w)
{
    unsigned d = w->descriptor;

    set_exec(w, 1, 0);
    PUT(w, "v_readlane_b32 ttmp6, v0, 0");
    access_memory(w, "load_dword", NULL, offsetof(wavec_trap_header, capacity));
    wait_for_all(w);
    PUT(w, "v_readlane_b32 ttmp%u, v0, 0\nv_mov_b32 v0, 1", w->spare);
    access_memory(w, "atomic_add", NULL, offsetof(wavec_trap_header, count));
    wait_for_all(w);
    PUT(w, "v_readlane_b32 ttmp%u, v0, 0\nv_mov_b32 v0, ttmp6", d + 2);
    PUT(w, "s_cmp_lt_u32 ttmp%u, ttmp%u\ns_cbranch_scc0 leave", d + 2, w->spare);

    PUT(w, "s_mul_i32 ttmp6, ttmp%u, %zu", d + 2, sizeof(wavec_trap_record));
    PUT(w, "s_add_u32 ttmp6, ttmp6, %zu", sizeof(wavec_trap_header));
    PUT(w, "s_add_u32 ttmp%u, ttmp%u, ttmp6\ns_addc_u32 ttmp%u, ttmp%u, 0", d, d, d + 1, d + 1);
    PUT(w, "s_mov_b32 ttmp%u, %d", d + 2, RECORDS);
}

static void find_trap_id(writer *w)
{
    PUT(w, "s_bfe_u32 ttmp6, ttmp1, %u", w->registers.id_bits << 16 | w->registers.id_shift);
}

static void save_hardware_register(writer *w, unsigned id, unsigned offset)
{
    PUT(w, "s_getreg_b32 ttmp6, hwreg(%u)", id);
    save(w, "ttmp6", offset);
}

static void save_special_registers(writer *w)
{
    save(w, "ttmp0", FIELD(pc));
    PUT(w, "s_and_b32 ttmp6, ttmp1, 0xffff");
    save(w, "ttmp6", FIELD(pc) + 4);
    find_trap_id(w);
    save(w, "ttmp6", FIELD(trap_id));
    PUT(w, "s_bfe_u32 ttmp6, ttmp4, %u", 1u << 16 | w->registers.scc_bit);
    save(w, "ttmp6", FIELD(scc));
    save(w, "ttmp2", FIELD(exec));
    save(w, "ttmp3", FIELD(exec) + 4);
    save(w, "vcc_lo", FIELD(vcc));
    save(w, "vcc_hi", FIELD(vcc) + 4);
    save(w, "ttmp5", FIELD(m0));
    save(w, "ttmp4", FIELD(status));
    save_hardware_register(w, ISA_HWREG_MODE, FIELD(mode));
    save_hardware_register(w, w->registers.trap_status, FIELD(trap_status));
    save_hardware_register(w, w->registers.hardware_id, FIELD(hardware_id));
}

/* Into ttmp6, from a field of GPR_ALLOC that counts units of 2^shift, less one. */
static void count_registers(writer *w, unsigned first, unsigned bits, unsigned shift, unsigned most)
{
    PUT(w, "s_getreg_b32 ttmp6, hwreg(HW_REG_GPR_ALLOC, %u, %u)", first, bits);
    PUT(w, "s_add_u32 ttmp6, ttmp6, 1\ns_lshl_b32 ttmp6, ttmp6, %u", shift);
    PUT(w, "s_min_u32 ttmp6, ttmp6, %u", most);
}

static void save_sgprs(writer *w)
{
    if (w->chip->physical_sgprs)
        count_registers(w, ISA_SGPR_ALLOCATION_SHIFT, 3, 4, w->chip->addressable_sgprs);
    else
        PUT(w, "s_mov_b32 ttmp6, %u", w->chip->addressable_sgprs);
    save(w, "ttmp6", FIELD(sgpr_count));

    PUT(w, "s_lshl_b32 ttmp6, ttmp6, 2");
    PUT(w, "next_sgpr:\ns_sub_u32 ttmp6, ttmp6, 4\ns_lshr_b32 m0, ttmp6, 2");
    PUT(w, "s_movrels_b32 ttmp%u, s0\nv_mov_b32 v0, ttmp%u", w->spare, w->spare);
    access_memory(w, "store_dword", "ttmp6", FIELD(sgprs));
    PUT(w, "s_cmp_eq_u32 ttmp6, 0\ns_cbranch_scc0 next_sgpr");
}

/* All but v0, from the last down. */
static void save_vgprs(writer *w)
{
    bool can_move = isa_has_op(w->chip, v_movrels_b32);

    count_registers(w, w->registers.vgpr_shift, w->registers.vgpr_bits, 2, 256);
    save(w, "ttmp6", FIELD(vgpr_count));
    set_exec(w, -1, -1);
    if (!can_move)
        PUT(w, "s_getreg_b32 ttmp%u, hwreg(HW_REG_MODE, %d, 1)", w->spare, MODE_INDEXES_VGPRS);

    PUT(w, "s_lshl_b32 ttmp6, ttmp6, 8");
    PUT(w, "next_vgpr:\ns_sub_u32 ttmp6, ttmp6, 256\ns_lshr_b32 m0, ttmp6, 8");
    if (can_move)
        PUT(w, "v_movrels_b32 v0, v0");
    else
        PUT(w, "s_set_gpr_idx_on m0, gpr_idx(SRC0)\nv_mov_b32 v0, v0\ns_set_gpr_idx_off");
    access_memory(w, "store_dword", "ttmp6", FIELD(vgprs));
    PUT(w, "s_cmp_eq_u32 ttmp6, 256\ns_cbranch_scc0 next_vgpr");

    if (!can_move)
        PUT(w, "s_setreg_b32 hwreg(HW_REG_MODE, %d, 1), ttmp%u", MODE_INDEXES_VGPRS, w->spare);
}

static void save_wave(writer *w)
{
    set_exec(w, -1, -1);
    access_memory(w, "store_dword", NULL, FIELD(vgprs));
    set_exec(w, 1, 0);
    save_special_registers(w);
    save_sgprs(w);
    save_vgprs(w);
    wait_for_all(w);
    access_memory(w, "load_dword", NULL, FIELD(vgprs));
    wait_for_all(w);
}

/* An exception would only come again. */
static void leave(writer *w)
{
    PUT(w, "leave:");
    find_trap_id(w);
    PUT(w, "s_cbranch_scc0 end\ns_cmp_eq_u32 ttmp6, %d\ns_cbranch_scc1 end", WAVEC_TRAP_ABORT);
    PUT(w, "s_add_u32 ttmp0, ttmp0, 4\ns_addc_u32 ttmp1, ttmp1, 0\ns_and_b32 ttmp1, ttmp1, 0xffff");
    PUT(w, "s_mov_b32 exec_lo, ttmp2\ns_mov_b32 exec_hi, ttmp3\ns_mov_b32 m0, ttmp5");
    PUT(w, "s_bitcmp1_b32 ttmp4, %u", w->registers.scc_bit);
    PUT(w, "s_rfe_b64 ttmp[0:1]\nend:\ns_endpgm");
}

void stage_build_trap_handler(code_program *code)
{
    const isa_chip *chip = code->launch.chip;
    bool has_sixteen = chip->generation >= GFX9;
    writer w = {.source.arena = code->arena,
                .chip = chip,
                .registers = isa_trap_registers_of(chip),
                .descriptor = has_sixteen ? 12 : 8,
                .spare = has_sixteen ? 10 : 7};

    if (!isa_knows_traps(chip))
        fail_with(code->arena->failure, WAVEC_UNSUPPORTED,
                  "a trap handler for %s is not supported: it takes GFX8 or later, without AGPRs",
                  chip->name);
    enter(&w);
    describe_trap_memory(&w);
    claim_record(&w);
    save_wave(&w);
    leave(&w);
    code_parse(code, (span){w.source.chars.items, w.source.chars.count});
}
