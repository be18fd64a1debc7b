/* Vertex prologs. vertex_fetch.h has the main shader's side. */
#ifndef WAVEC_STAGE_PROLOG_H
#define WAVEC_STAGE_PROLOG_H

#include "stage/vertex_fetch.h"

/* Fills a program whose arenas and launch are set. A null key is the inferred one. */
void stage_build_prolog(code_program *code, const stage_prolog_linkage *linkage,
                        const wavec_vertex_key *key, uint32_t address_high);

/* The main shader's SPI_SHADER_PGM_RSRC1, with room for the prolog's registers too. */
wavec_register stage_prolog_register(const code_program *code, const stage_prolog_linkage *linkage);

#endif
