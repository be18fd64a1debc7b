/* Expands the rows in table/ into constant arrays. */
#include "isa/numbering.h"

#include "base/array.h"

#define FAMILY(name) name = 1 << ISA_##name

/* The words that rows are written in. */
enum {
    FAMILY(GFX600),
    FAMILY(GFX700),
    FAMILY(GFX803),
    FAMILY(GFX810),
    FAMILY(GFX900),
    FAMILY(GFX904),
    FAMILY(GFX906),
    FAMILY(GFX908),
    FAMILY(GFX90A),
    FAMILY(GFX942),
    FAMILY(GFX950),
    FAMILY(GFX1010),
    FAMILY(GFX1011),
    FAMILY(GFX1013),
    FAMILY(GFX1030),
    FAMILY(GFX1100),
    FAMILY(GFX1150),
    FAMILY(GFX1200),
    GFX6_7 = GFX600 | GFX700,
    GFX8_ALL = GFX803 | GFX810,
    VEGA10 = GFX900 | GFX904,
    VEGA = VEGA10 | GFX906 | GFX908,
    CDNA3_UP = GFX942 | GFX950,
    CDNA = GFX90A | CDNA3_UP,
    GFX9_ALL = VEGA | CDNA,
    GFX10_1_ALL = GFX1010 | GFX1011 | GFX1013,
    GFX10_ALL = GFX10_1_ALL | GFX1030,
    GFX11_ALL = GFX1100 | GFX1150,
    GFX6_TO_9 = GFX6_7 | GFX8_ALL | GFX9_ALL,
    GFX6_TO_10 = GFX6_TO_9 | GFX10_ALL
};

#define PROPERTY(name) name = ISA_##name

enum {
    PROPERTY(READS_SCC),
    PROPERTY(WRITES_SCC),
    PROPERTY(WRITES_EXEC),
    PROPERTY(SRC_MODS),
    PROPERTY(OMOD),
    PROPERTY(CLAMP),
    PROPERTY(OPSEL),
    PROPERTY(TIED),
    PROPERTY(CROSS_LANE),
    PROPERTY(LOAD),
    PROPERTY(STORE),
    PROPERTY(ATOMIC),
    PROPERTY(SIDE_EFFECT),
    PROPERTY(BRANCH),
    PROPERTY(ENDS_PATH),
    PROPERTY(READS_M0),
    PROPERTY(GFX10_OPSEL),
    PROPERTY(NO_SDWA),
    PROPERTY(NO_DPP),
    PROPERTY(SCALAR_RESULT),
    PROPERTY(LITERAL_FACTOR),
    PROPERTY(LITERAL_ADDEND),
    PROPERTY(PERMLANE),
    PROPERTY(DOT),
    PROPERTY(TWO_ADDRESSES),
    PROPERTY(HIGH_HALF),
    PROPERTY(LDS_DMA),
    PROPERTY(SAMPLES),
    PROPERTY(BVH),
    FLOAT_MODS = SRC_MODS | OMOD | CLAMP,
    NONZERO_SCC = WRITES_SCC | ISA_SCC_IS_NONZERO,
    /* Vector opcodes read EXEC and scalar ones do not, so a row marks only the exception. */
    UNUSUAL_EXEC = ISA_READS_EXEC,
    IGNORES_EXEC = UNUSUAL_EXEC,
    TESTS_EXEC = UNUSUAL_EXEC,
    UPDATES_EXEC = UNUSUAL_EXEC | WRITES_EXEC
};

/* Traits share the column of the properties, in its upper half. */
#define TRAIT(trait) ((uint64_t)(trait) << 32)
#define NO_IMM TRAIT(ISA_NO_IMM)
#define RELATIVE TRAIT(ISA_RELATIVE)
#define MIX TRAIT(ISA_MIX)
#define BYTE_SEL TRAIT(ISA_BYTE_SEL)
#define BITOP3 TRAIT(ISA_BITOP3)
#define D16_FORMAT TRAIT(ISA_D16_FORMAT)
#define HAS_COUNT TRAIT(ISA_HAS_COUNT)
#define GATHER TRAIT(ISA_GATHER)
#define COORDINATES TRAIT(ISA_COORDINATES)
#define WITH_OFFSET TRAIT(ISA_WITH_OFFSET)
#define WITH_BIAS TRAIT(ISA_WITH_BIAS)
#define WITH_COMPARE TRAIT(ISA_WITH_COMPARE)
#define WITH_GRADIENTS TRAIT(ISA_WITH_GRADIENTS)
#define WITH_G16 TRAIT(ISA_WITH_G16)
#define WITH_LOD TRAIT(ISA_WITH_LOD)

enum { ISA_NO = ISA_NO_TYPE, NO_OP = isa_no_op, SELF = ISA_OP_COUNT };

#define NA 0xffff
#define E64(number) (ISA_VOP3 << ISA_CELL_NUMBER_BITS | (number))
#define E32(number) (ISA_CELL_WITHOUT_VOP3 | (number))

/* A list of types in parentheses, as an initialiser and as a count of slots. */
#define TYPES_2(a, b, ...)                                                                         \
    {                                                                                              \
        ISA_##a, ISA_##b                                                                           \
    }
#define TYPES_4(a, b, c, d, ...)                                                                   \
    {                                                                                              \
        ISA_##a, ISA_##b, ISA_##c, ISA_##d                                                         \
    }
#define DEF_TYPES(...) TYPES_2(__VA_ARGS__, NO, NO)
#define SRC_TYPES(...) TYPES_4(__VA_ARGS__, NO, NO, NO, NO)
#define FIFTH(a, b, c, d, e, ...) e
#define FIRST_IS_EMPTY(a, ...) ((int)ISA_##a == (int)ISA_NO_TYPE)
#define SLOT_COUNT(...) FIFTH(__VA_ARGS__, 4, 3, 2, !FIRST_IS_EMPTY(__VA_ARGS__, NO), 0)

enum {
    DWORD_TYPES = 1 << ISA_NO | 1 << ISA_B16 | 1 << ISA_B32 | 1 << ISA_F16 | 1 << ISA_F32 |
                  1 << ISA_PK_B16 | 1 << ISA_PK_F16,
    NOT_PLAIN = READS_SCC | WRITES_SCC | WRITES_EXEC | IGNORES_EXEC | SIDE_EFFECT | SCALAR_RESULT |
                PERMLANE | DOT
};

#define TYPE_SET_4(a, b, c, d, ...) (1 << ISA_##a | 1 << ISA_##b | 1 << ISA_##c | 1 << ISA_##d)
#define TYPE_SET(...) TYPE_SET_4(__VA_ARGS__, NO, NO, NO, NO)
#define IS_PLAIN(format, defs, srcs, class, properties)                                            \
    (format >= ISA_VOP1 && format <= ISA_VINTERP && class <= ISA_CLASS_TRANS &&                    \
     (SLOT_COUNT defs) == 1 && (SLOT_COUNT srcs) <= 3 &&                                           \
     !((TYPE_SET defs | TYPE_SET srcs) & ~DWORD_TYPES) &&                                          \
     !((properties) & (NOT_PLAIN | (format == ISA_VINTRP ? 0 : READS_M0))))

#define IF_NUMBERED(cell, families) ((cell) == NA ? 0 : (families))
#define FAMILIES(gfx6, gfx8, gfx9, cdna, gfx10, gfx11, gfx12)                                      \
    (IF_NUMBERED(gfx6, GFX6_7) | IF_NUMBERED(gfx8, GFX8_ALL) | IF_NUMBERED(gfx9, VEGA) |           \
     IF_NUMBERED(cdna, CDNA) | IF_NUMBERED(gfx10, GFX10_ALL) | IF_NUMBERED(gfx11, GFX11_ALL) |     \
     IF_NUMBERED(gfx12, GFX1200))

enum { EVERY_FAMILY = (1 << ISA_FAMILY_COUNT) - 1 };

const isa_op_info isa_op_table[ISA_OP_COUNT] = {
    [isa_no_op] = {.name = "no_op"},
    [p_drain] = {.name = "p_drain",
                 .properties = SIDE_EFFECT,
                 .cycle_class = ISA_CLASS_WAIT,
                 .families = EVERY_FAMILY},
    [p_data] = {.name = "p_data", .properties = SIDE_EFFECT, .families = EVERY_FAMILY},
#define OP(format, name, gfx6, gfx8, gfx9, cdna, gfx10, gfx11, gfx12, lacking, defs, srcs, class,  \
           swapped, inverse, properties)                                                           \
    {#name,                                                                                        \
     (uint32_t)(properties) ^ (ISA_##format >= ISA_VOP1 ? ISA_READS_EXEC : 0),                     \
     (int)(swapped) == SELF ? (int)(name) : (int)(swapped),                                        \
     inverse,                                                                                      \
     ISA_##format,                                                                                 \
     ISA_CLASS_##class,                                                                            \
     SLOT_COUNT defs,                                                                              \
     SLOT_COUNT srcs,                                                                              \
     DEF_TYPES defs,                                                                               \
     SRC_TYPES srcs,                                                                               \
     (uint16_t)((uint64_t)(properties) >> 32),                                                     \
     IS_PLAIN(ISA_##format, defs, srcs, ISA_CLASS_##class, properties),                            \
     FAMILIES(gfx6, gfx8, gfx9, cdna, gfx10, gfx11, gfx12) & ~(lacking)},
#include "isa/table/all.def"
#undef OP
};

_Static_assert(sizeof(isa_op_info) <= 32 && ISA_FAMILY_COUNT <= 24, "every pass reads this table");

/* A plain number gains its row's format. A missing one keeps that too, for isa_format_on. */
#define CELL(cell, format)                                                                         \
    ((cell) == NA    ? ISA_##format << ISA_CELL_NUMBER_BITS                                        \
     : (cell)&E64(0) ? (cell)                                                                      \
                     : (cell) | ISA_##format << ISA_CELL_NUMBER_BITS)

const uint16_t isa_cells[ISA_COLUMN_COUNT][ISA_OP_COUNT] = {
#define OP(format, name, gfx6, gfx8, gfx9, cdna, gfx10, gfx11, gfx12, ...)                         \
    [ISA_COLUMN_GFX6][name] = CELL(gfx6, format), [ISA_COLUMN_GFX8][name] = CELL(gfx8, format),    \
    [ISA_COLUMN_GFX9][name] = CELL(gfx9, format), [ISA_COLUMN_CDNA][name] = CELL(cdna, format),    \
    [ISA_COLUMN_GFX10][name] = CELL(gfx10, format),                                                \
    [ISA_COLUMN_GFX11][name] = CELL(gfx11, format),                                                \
    [ISA_COLUMN_GFX12][name] = CELL(gfx12, format),
#include "isa/table/all.def"
#undef OP
};

const isa_spelling isa_spellings[] = {
#define SPELLING(op, mnemonic, families) {mnemonic, families, op},
#include "isa/table/spellings.def"
#undef SPELLING
};

const unsigned isa_spelling_count = COUNT_OF(isa_spellings);
