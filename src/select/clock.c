/* Clocks. From GFX11 on, the only one of 64 bits is the device's, which a message fetches. */
#include "select/selector.h"

enum { MESSAGE_GET_REALTIME = 131 };

mir_operand sel_clock(selector *s, bool spans_device)
{
    isa_op op = spans_device ? s_memrealtime : s_memtime;
    if (!isa_has_op(s->chip, op))
        op = s_sendmsg_rtn_b64;
    if (!isa_has_op(s->chip, op))
        fail_with(s->program->arena->failure, WAVEC_UNSUPPORTED,
                  "%s has no clock that the whole device shares", s->chip->name);

    mir_operand time = mir_new_temp(s->program, MIR_SGPR, 8);
    mir_inst *read = sel_emit(s, op, MIR_LIST(time), (mir_list){0});
    if (op == s_sendmsg_rtn_b64)
        read->mods.imm = MESSAGE_GET_REALTIME;
    return time;
}
