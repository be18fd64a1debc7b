/* ELF objects and HSA code objects, read and written. */
#ifndef WAVEC_OBJECT_OBJECT_H
#define WAVEC_OBJECT_OBJECT_H

#include "isa/code.h"

/* The user SGPRs that a kernel asks for, which are packed in this order; then two more flags. */
typedef enum object_kernel_flag {
    OBJECT_SCRATCH_DESCRIPTOR = 1 << 0,
    OBJECT_DISPATCH_POINTER = 1 << 1,
    OBJECT_QUEUE_POINTER = 1 << 2,
    OBJECT_ARGUMENT_POINTER = 1 << 3,
    OBJECT_DISPATCH_ID = 1 << 4,
    OBJECT_FLAT_SCRATCH_INIT = 1 << 5,
    OBJECT_SCRATCH_SIZE = 1 << 6,
    OBJECT_WAVE32 = 1 << 10,
    OBJECT_DYNAMIC_STACK = 1 << 11
} object_kernel_flag;

/* The kernel descriptor, as it lies in memory. */
typedef struct object_descriptor {
    uint32_t lds_bytes, scratch_bytes /* per lane */, argument_bytes, reserved0;
    int64_t entry_offset; /* from the descriptor */
    uint32_t reserved1[5];
    uint32_t rsrc3, rsrc1, rsrc2;
    uint16_t flags, preload;
    uint32_t reserved2;
} object_descriptor;

_Static_assert(sizeof(object_descriptor) == 64, "the loaders fix this layout");

typedef struct object_argument {
    const char *kind; /* the metadata's word: "global_buffer", "by_value", "hidden_block_count_x" */
    const char *name; /* or null */
    uint32_t offset, size;
    uint32_t pointee_alignment; /* of a "dynamic_shared_pointer" */
} object_argument;

typedef struct object_function {
    const char *name;
    uint32_t address, size; /* within the image */
    uint32_t wave_size;     /* 0 if the file does not tell */

    /* The rest is zero unless it is a kernel. A Mesa object's kernel has no descriptor in the
     * image: this one is made from its register values. */
    bool is_kernel;
    object_descriptor descriptor;
    const object_argument *arguments;
    uint32_t argument_count;
    uint32_t max_workgroup_size;
    uint32_t workgroup_size[3]; /* zero unless the kernel requires one */
} object_function;

/* Reading -------------------------------------------------------------------------------------- */

typedef enum object_section_kind {
    OBJECT_CODE,
    OBJECT_CONSTANTS,
    OBJECT_VARIABLES
} object_section_kind;

typedef struct object_section {
    const char *name;
    object_section_kind kind;
    uint32_t address, size, alignment;
} object_section;

typedef struct object_symbol {
    const char *name;
    uint32_t address, size;
    uint32_t section; /* an index into the file's sections */
    bool is_function, is_global;
} object_symbol;

typedef ARRAY(object_section) object_section_array;
typedef ARRAY(object_symbol) object_symbol_array;

enum { OBJECT_CODE_ALIGNMENT = 256, OBJECT_PAGE_BYTES = 4096, OBJECT_MAX_IMAGE_BYTES = 256 << 20 };

/* What the code needs of a setting of the device, numbered as in the ELF header. */
typedef enum object_feature {
    OBJECT_FEATURE_ABSENT,
    OBJECT_FEATURE_ANY,
    OBJECT_FEATURE_OFF,
    OBJECT_FEATURE_ON
} object_feature;

typedef struct object_file {
    const isa_chip *chip;
    bool is_hsa;
    uint32_t version; /* of a code object; 0 is written as 5 */
    object_feature xnack, sram_ecc;
    uint32_t wave_size; /* 0 if the file does not tell */
    byte_array image;   /* as loaded: every section at its address, with relocations applied */
    object_section_array sections;
    object_symbol_array symbols;
    ARRAY(object_function) functions; /* by address */
    const char *undefined_symbol;     /* one that the code refers to, or null */
    byte_array metadata;              /* MessagePack, or empty */
    byte_array config;                /* the register values of a Mesa object, or empty */
} object_file;

/* Null if there is none. */
const object_section *object_section_at(const object_file *file, uint64_t address);

bool object_is_descriptor(const object_symbol *symbol, span *kernel_name);

/* As in "amdgcn-amd-amdhsa--gfx900:xnack-". */
const char *object_target_id(arena *a, const object_file *file);

/* Either size may be 0 for unknown. */
uint32_t object_choose_wave_size(const isa_chip *chip, uint32_t asked, uint32_t stated);

/* The SGPRs that a descriptor and the metadata count beyond the kernel's own. */
unsigned object_special_sgprs(const isa_chip *chip, bool vcc, bool flat_scratch, bool xnack);

/* The bytes in which registers count a wave's scratch. */
static inline uint32_t object_scratch_unit(const isa_chip *chip)
{
    return chip->generation >= GFX11 ? 256 : 1024;
}

/* Whether the bytes start like an ELF file or an offload bundle. */
bool object_is_recognised(const uint8_t *bytes, size_t size);

/* Reads a linked or a relocatable object, as if its image were loaded at `load_address`. Of an
 * offload bundle it reads the entry for `chip`, which may be null if there is only one. A chip
 * that is not the object's own is an error. */
object_file object_read(arena *a, const uint8_t *bytes, size_t size, const isa_chip *chip,
                        uint64_t load_address);

/* Writing -------------------------------------------------------------------------------------- */

/* A code object, whose sections must each start a page of the image and be of different kinds; or
 * a Mesa object, in which the whole image is one section. */
byte_array object_write(arena *a, const object_file *file);

/* One compiled compute shader. */
typedef struct object_shader {
    const isa_chip *chip;
    const uint8_t *binary; /* code, padding and constants */
    uint32_t binary_bytes;
    isa_register_count registers, spilled;
    /* Its address, and its descriptor's entry offset, are left zero. Its size is that of the code.
     */
    object_function kernel;
    /* Of a graphics stage: the address and the value of each register that it sets. */
    const uint32_t (*graphics_registers)[2];
    uint32_t graphics_register_count;
} object_shader;

/* An amdgcn-mesa-mesa3d object, with the register values in .AMDGPU.config. */
byte_array object_write_elf(arena *a, const object_shader *shader);

/* A loadable code object of version 5. */
byte_array object_write_hsaco(arena *a, const object_shader *shader);

#endif
