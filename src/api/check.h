/* The checker's public face. */
#ifndef WAVEC_API_CHECK_H
#define WAVEC_API_CHECK_H

#include "finish/edits.h"
#include "object/load.h"

/* How to check one function, given what its file says and the caller's wavec_check_flag bits. */
finish_options api_check_options(const object_programs *loaded, const object_program *program,
                                 uint32_t flags);

#endif
