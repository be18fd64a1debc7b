#include "ir/attributes.h"

const char *const ir_flag_names[] = {"exact",     "keep_special", "no_wrap",
                                     "divergent", "escapes",      NULL};

const char *const ir_access_names[] = {"read_only", "volatile",     "non_uniform",    "no_wrap",
                                       "restrict",  "non_temporal", "may_be_unbound", NULL};

const char *const ir_space_names[] = {"buffer",   "global", "shared", "scratch",
                                      "constant", "push",   NULL};

const char *const ir_scope_names[] = {"invocation", "subgroup", "workgroup", "device", NULL};

const char *const ir_atomic_names[] = {"add",
                                       "sub",
                                       "umin",
                                       "umax",
                                       "smin",
                                       "smax",
                                       "and",
                                       "or",
                                       "xor",
                                       "exchange",
                                       "compare_exchange",
                                       "fadd",
                                       "fmin",
                                       "fmax",
                                       NULL};

const char *const ir_rounding_names[] = {"nearest", "up", "down", "zero", NULL};

const char *const ir_system_value_names[] = {"local_id_x",
                                             "local_id_y",
                                             "local_id_z",
                                             "workgroup_id_x",
                                             "workgroup_id_y",
                                             "workgroup_id_z",
                                             "workgroup_count_x",
                                             "workgroup_count_y",
                                             "workgroup_count_z",
                                             "local_index",
                                             "subgroup_id",
                                             "vertex_index",
                                             "instance_index",
                                             "base_vertex",
                                             "base_instance",
                                             "draw_index",
                                             "view_index",
                                             "primitive_id",
                                             "invocation_id",
                                             "patch_vertices",
                                             "tess_coord_u",
                                             "tess_coord_v",
                                             "frag_coord_x",
                                             "frag_coord_y",
                                             "frag_coord_z",
                                             "frag_coord_w",
                                             "pixel_x",
                                             "pixel_y",
                                             "fragment_layer",
                                             "sample_id",
                                             "sample_position_x",
                                             "sample_position_y",
                                             "sample_mask",
                                             "shading_rate",
                                             "front_facing",
                                             "is_covered",
                                             NULL};

_Static_assert(COUNT_OF(ir_system_value_names) == IR_SYSTEM_VALUE_COUNT + 1, "each has a name");
