/* Loops over lanes that the compiler turns into the host's vector instructions. */
#ifndef WAVEC_SIM_VECTORISE_H
#define WAVEC_SIM_VECTORISE_H

#include <stdint.h>

enum { SIM_KERNEL_LANES = 32 };

/* The baseline x86-64 has no fused multiply-add and no shifts by lane, so hot loops come twice and
 * the loader picks. Sanitizers are not yet running when it does. */
#if defined __x86_64__ && defined __GLIBC__ && !defined __clang__ && __GNUC__ >= 12 &&             \
    !defined __SANITIZE_ADDRESS__ && !defined __SANITIZE_THREAD__
#define SIM_VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define SIM_VECTORISED
#endif

/* For what such a function calls, so that each of its versions gets its own. */
#define SIM_INLINED static inline __attribute__((always_inline))

#ifdef __clang__
#define SIM_INDEPENDENT
#else
#define SIM_INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 4")
#endif

/* No lane may depend on another, whatever the pointers. */
#define EACH_KERNEL_LANE(lane)                                                                     \
    SIM_INDEPENDENT for (uint32_t lane = 0; lane < SIM_KERNEL_LANES; lane++)

#endif
