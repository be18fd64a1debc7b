/* x + (a * b + c * d + ..)  =>  (x + a * b) + c * d + ..
 *
 * A float sum that starts with a product wastes a multiplication, as that one has nothing to fuse
 * with. Whatever is added to the sum later can go in first instead. */
#include "opt/reassociate/regrouper.h"

enum { MAX_CHAIN = 16 };

typedef struct chain {
    ir_value links[MAX_CHAIN]; /* the last first */
    unsigned length;
    unsigned slot; /* the source of the first link that is the unfused product */
} chain;

static bool is_loose(const opt_regrouper *r, ir_value value, ir_op op)
{
    return opt_is_private(r, value, op) && !(ir_def(r->f, value)->flags & IR_EXACT);
}

static bool will_fuse(const opt_regrouper *r, ir_value value)
{
    if (opt_is_private(r, value, ir_op_fneg))
        value = ir_src(r->f, value, 0);
    return is_loose(r, value, ir_op_fmul);
}

static bool find_chain(const opt_regrouper *r, ir_value at, chain *c)
{
    for (c->length = 0; c->length < MAX_CHAIN; at = ir_src(r->f, at, c->slot)) {
        if (is_loose(r, at, ir_op_ffma)) {
            c->slot = 2;
        } else if (is_loose(r, at, ir_op_fadd)) {
            c->slot = !will_fuse(r, ir_src(r->f, at, 1));
            if (!will_fuse(r, ir_src(r->f, at, !c->slot)))
                return false;
        } else {
            break;
        }
        c->links[c->length++] = at;
    }
    return c->length && will_fuse(r, at);
}

static void put_first(opt_regrouper *r, ir_value sum, ir_value x, const chain *c)
{
    ir_function *f = r->f;
    ir_value first = c->links[c->length - 1], last = c->links[0];
    if (x > first && !ir_is_placeless(ir_def(f, x))) {
        for (unsigned i = c->length; i--;)
            opt_move_before(&r->editor, c->links[i], sum);
    }
    ir_value srcs[2] = {ir_src(f, first, c->slot), x};
    ir_value start = opt_insert_before(&r->editor, first, ir_op_fadd, ir_size(f, sum), srcs, 2);
    ir_def(f, start)->flags |= ir_def(f, sum)->flags & IR_FLOAT_FLAGS;
    ir_srcs(f, ir_def(f, first))[c->slot] = start;
    for (unsigned i = 0; i < c->length; i++)
        ir_def(f, c->links[i])->flags |= ir_def(f, sum)->flags & IR_LIKELY_DIVERGENT;
    *ir_def(f, sum) = *ir_def(f, last);
    opt_remove(f, last);
}

void opt_start_chain(opt_regrouper *r, ir_value sum)
{
    for (unsigned i = 0; i < 2; i++) {
        ir_value x = ir_src(r->f, sum, i);
        chain c;
        c.slot = 0;
        if (!will_fuse(r, x) && find_chain(r, ir_src(r->f, sum, !i), &c)) {
            put_first(r, sum, x, &c);
            return;
        }
    }
}
