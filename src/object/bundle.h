/* Finds the device code in what clang wraps around it. */
#ifndef WAVEC_OBJECT_BUNDLE_H
#define WAVEC_OBJECT_BUNDLE_H

#include "isa/chip.h"
#include "object/elf_file.h"

/* The file itself, or the chip's entry of an offload bundle, which may lie in a host's object. */
elf_file object_open_device_code(arena *a, const uint8_t *bytes, size_t size, const isa_chip *chip);

/* The processor that an object's flags name, or null. For a generic one it is `wanted`, if that
 * belongs to it, and otherwise its first. */
const isa_chip *object_chip_of(uint32_t elf_flags, const isa_chip *wanted);

#endif
