#include "prelude.cl"

#include "control.cl"
#include "float.cl"
#include "integer.cl"
#include "lanes.cl"
#include "memory.cl"
