/* The dispatch that every kernel is written for. */
#ifndef WAVEC_TESTS_KERNELS_SHAPE_H
#define WAVEC_TESTS_KERNELS_SHAPE_H

enum { GROUPS = 2, GROUP_SIZE = 128, SLOTS = 16, INPUT_DWORDS = GROUPS * GROUP_SIZE * SLOTS };

#endif
