/* The wait states that CDNA's matrix instructions need, by the first of the two instructions. */
#ifndef WAVEC_FINISH_MATRIX_TIMING_H
#define WAVEC_FINISH_MATRIX_TIMING_H

#include "isa/inst.h"

bool finish_is_f64_mfma(isa_op op);

/* The turns, of four cycles each, that it takes on the matrix unit. */
unsigned finish_mfma_passes(const isa_chip *chip, const isa_inst *mfma);

/* Before the result may be used by a VALU or as a factor, and before memory may read it. */
unsigned finish_states_until_result(const isa_chip *chip, const isa_inst *mfma);
unsigned finish_states_until_stored(const isa_chip *chip, const isa_inst *mfma);

/* On gfx908, before a move may overwrite the result. */
unsigned finish_states_until_agpr_write(const isa_chip *chip, const isa_inst *mfma);

/* Before the next MFMA may accumulate onto just the result, onto registers that overlap it, and
 * onto such registers if it is an f64 one. */
unsigned finish_states_until_same_accumulator(const isa_chip *chip, const isa_inst *mfma);
unsigned finish_states_until_accumulator(const isa_chip *chip, const isa_inst *mfma);
unsigned finish_states_until_f64_accumulator(const isa_chip *chip, const isa_inst *mfma);

unsigned finish_states_while_reading_accumulator(const isa_chip *chip, const isa_inst *mfma);
unsigned finish_states_after_f64_mfma(const isa_chip *chip, const isa_inst *mfma);
unsigned finish_states_after_plain_valu(const isa_chip *chip, const isa_inst *valu);

#endif
