/* Where a vertex shader's attributes come from: its own loads, or the registers that a prolog
 * fills.
 *
 * Survey the shader first. Then, where only the lanes that have a vertex run, either fetch the
 * attributes or take them from the prolog. Each `input` is then stage_read_attribute. */
#ifndef WAVEC_STAGE_VERTEX_FETCH_H
#define WAVEC_STAGE_VERTEX_FETCH_H

#include "stage/graphics.h"
#include "stage/lowering.h"

/* What a shader reads. */
typedef struct stage_attribute_usage {
    uint32_t locations;
    uint32_t integers;                        /* the locations whose missing alpha is not a float */
    uint8_t components[WAVEC_MAX_ATTRIBUTES]; /* a bit for each */
} stage_attribute_usage;

typedef struct stage_attributes {
    const isa_chip *chip;
    const wavec_vertex_key *key; /* or null for the inferred one */
    stage_attribute_usage usage;
    /* What the attributes are indexed by. Both, if a prolog is to fetch any. */
    bool need_vertex, need_instance;
    ir_value values[WAVEC_MAX_ATTRIBUTES][4];
} stage_attributes;

void stage_survey_attributes(stage_attributes *a, const stage_pipeline *p);

/* Those that the survey found needless may be IR_NONE. */
typedef struct stage_vertex_indices {
    ir_value buffer_table;            /* the 64-bit address of the descriptors */
    ir_value vertex_index;            /* with the base added */
    ir_value instance, base_instance; /* the first is counted from 0 */
} stage_vertex_indices;

void stage_fetch_attributes(ir_builder *b, stage_attributes *a, const stage_vertex_indices *from);

ir_value stage_read_attribute(ir_builder *b, const stage_attributes *a, const ir_inst *input);

/* With a prolog ------------------------------------------------------------------------------- */

enum { STAGE_NO_REGISTER = UINT8_MAX };

/* Where a prolog finds its inputs, as numbers of SGPRs and of VGPRs. It changes none of those that
 * hold something at the start. The hardware's VGPRs must include the instance. */
typedef struct stage_prolog_inputs {
    uint8_t buffer_table, main_shader, base_vertex, base_instance; /* user SGPRs */
    /* In a merged or NGG shader, the SGPR whose low byte counts the vertices, and else none. The
     * prolog then leaves only those lanes active. */
    uint8_t wave_info;
    uint8_t vertex_id, instance_id; /* VGPRs, both without their base */
} stage_prolog_inputs;

/* What a prolog knows of its main shader. It lies in the linkage from STAGE_PROLOG_LINKAGE_WORD
 * to the end. */
typedef struct stage_prolog_linkage {
    stage_attribute_usage usage;
    stage_prolog_inputs inputs;
    uint8_t wave_size;                  /* 0 if the shader takes no prolog */
    uint8_t hardware_stage, family;     /* the latter is an isa_family */
    uint8_t free_sgpr, first_attribute; /* the first registers that hold no input */
    wavec_register rsrc1;
} stage_prolog_linkage;

enum { STAGE_PROLOG_LINKAGE_WORD = 48 };
_Static_assert(sizeof(stage_prolog_linkage) <=
                   sizeof(wavec_linkage) - 4 * STAGE_PROLOG_LINKAGE_WORD,
               "it fits");

static inline stage_prolog_linkage stage_read_prolog_linkage(const wavec_linkage *linkage)
{
    stage_prolog_linkage prolog;
    memcpy(&prolog, linkage->words + STAGE_PROLOG_LINKAGE_WORD, sizeof prolog);
    return prolog;
}

/* Adds an argument for each component, after the registers that s->interface counts, which must be
 * all the others. Fills the shader's linkage, and adds to its launch. */
void stage_take_attributes(ir_builder *b, stage_attributes *a, stage_lowering *s,
                           const stage_prolog_inputs *inputs, stage_shader *shader);

/* Once the code is finished: the stage's SPI_SHADER_PGM_RSRC1, which a prolog may have to raise. It
 * does nothing to the linkage of a shader without a prolog. */
void stage_link_prolog_register(wavec_linkage *linkage, wavec_register rsrc1);

#endif
