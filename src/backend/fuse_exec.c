/* Let the instruction that computes a mask write it to exec itself.
 *
 *     s_and_not1 s0, exec, vcc; s_mov exec, s0   =>  s_and_not1 exec, exec, vcc
 *     v_cmp_lt vcc, a, b; s_and exec, exec, vcc  =>  v_cmpx_lt a, b
 *     v_cmp_lt vcc, a, b; s_and_saveexec s0, vcc =>  s_mov s0, exec; v_cmpx_lt a, b
 *
 * The last saves no instruction, but the scalar unit no longer waits for the vector unit. */
#include "backend/scalar_use.h"

enum { SEARCH_WINDOW = 16 };

typedef struct tail {
    const code_program *code;
    isa_inst_array *insts;
    scalar_set live_after;
} tail;

static bool is_either(const isa_inst *inst, isa_op narrow, isa_op wide)
{
    return inst->op == narrow || inst->op == wide;
}

static bool overwrites_source(const isa_inst *writer, const isa_inst *reader)
{
    for (unsigned i = 0; i < 4; i++) {
        if (isa_overlap(writer->defs[i / 2], reader->srcs[i % 2]))
            return true;
    }
    return false;
}

/* The instruction that makes the mask for the last one alone, if it can move down to there. */
static isa_inst *find_maker(const tail *t, isa_operand mask)
{
    isa_inst *last = &ARRAY_LAST(t->insts);
    scalar_set bits = scalar_set_of(mask);
    for (isa_inst *inst = last; inst-- != t->insts->items && last - inst <= SEARCH_WINDOW;) {
        scalar_use use = scalar_use_of(inst, t->code->launch.wave_size);
        if (isa_same_operand(inst->defs[0], mask)) {
            for (const isa_inst *later = inst + 1; later != last; later++) {
                scalar_use passed = scalar_use_of(later, t->code->launch.wave_size);
                if (overwrites_source(later, inst) || scalar_overlap(passed.writes, use.reads) ||
                    scalar_overlap(passed.reads, use.writes))
                    return NULL;
            }
            return inst;
        }
        if (scalar_overlap(scalar_union(use.reads, use.writes), bits) ||
            scalar_overlap(use.writes, SCALAR_EXEC))
            return NULL;
    }
    return NULL;
}

static void fuse_move(tail *t)
{
    isa_inst *move = &ARRAY_LAST(t->insts);
    if (!is_either(move, s_mov_b32, s_mov_b64) || move->srcs[0].reg >= ISA_CONST_ZERO ||
        scalar_overlap(scalar_set_of(move->srcs[0]), t->live_after))
        return;
    isa_inst *found = find_maker(t, move->srcs[0]);
    if (!found || isa_info(found->op)->format != ISA_SOP2 ||
        isa_info(found->op)->properties & ISA_TIED ||
        (found + 1 != move && scalar_overlap(SCALAR_SCC, t->live_after)))
        return;
    isa_inst maker = *found;
    maker.defs[0] = move->defs[0];
    memmove(found, found + 1, (size_t)(move - found) * sizeof *found);
    t->insts->count--;
    ARRAY_LAST(t->insts) = maker;
}

static void fuse_compare(tail *t)
{
    const isa_chip *chip = t->code->launch.chip;
    isa_inst last = ARRAY_LAST(t->insts);
    bool saves = is_either(&last, s_and_saveexec_b32, s_and_saveexec_b64);
    bool inverts = is_either(&last, s_and_not1_b32, s_and_not1_b64);
    bool narrows =
        (inverts || is_either(&last, s_and_b32, s_and_b64)) && last.srcs[0].reg == ISA_EXEC;
    if (saves ? !chip->cmpx_writes_only_exec : !narrows)
        return;

    isa_operand mask = last.srcs[!saves];
    scalar_set lost = scalar_union(scalar_set_of(mask), SCALAR_SCC);
    if (scalar_overlap(scalar_minus(lost, scalar_set_of(last.defs[0])), t->live_after))
        return;
    isa_inst *found = find_maker(t, mask);
    if (!found || !isa_cmpx_of(found->op) ||
        (found->encoding != ISA_NATIVE && found->encoding != ISA_AS_VOP3) ||
        (saves && overwrites_source(&last, found)))
        return;
    isa_inst compare = *found;
    compare.op = isa_cmpx_of(inverts ? isa_info(compare.op)->inverse : compare.op);
    if (!compare.op || !isa_has_op(chip, compare.op))
        return;

    isa_operand exec = isa_reg(ISA_EXEC, mask.dwords);
    if (chip->cmpx_writes_only_exec)
        compare.defs[0] = exec;
    isa_choose_encoding(chip, &compare);
    isa_inst *end = &ARRAY_LAST(t->insts);
    memmove(found, found + 1, (size_t)(end - found) * sizeof *found);
    if (saves) {
        end[-1].op = mask.dwords == 1 ? s_mov_b32 : s_mov_b64;
        end[-1].srcs[0] = exec;
    } else {
        t->insts->count--;
    }
    ARRAY_LAST(t->insts) = compare;
}

void backend_fuse_exec_write(const code_program *code, isa_inst_array *insts, scalar_set live_after)
{
    if (insts->count < 2)
        return;
    const isa_inst *last = &ARRAY_LAST(insts);
    bool writes_exec =
        isa_same_operand(last->defs[0], isa_reg(ISA_EXEC, code->launch.wave_size / 32));
    if (!writes_exec && !(isa_info(last->op)->properties & ISA_WRITES_EXEC))
        return;
    tail t = {code, insts, live_after};
    fuse_move(&t);
    fuse_compare(&t);
}
