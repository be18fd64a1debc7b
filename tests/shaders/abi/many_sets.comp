#version 450
// With more sets than user SGPRs, their addresses come from a table.
// push: 1000
// buffer: 0:0 = 1
// buffer: 1:0 = 2
// buffer: 2:0 = 3
// buffer: 3:0 = 4
// buffer: 4:0 = 5
// buffer: 5:0 = 6
// buffer: 6:0 = 7
// buffer: 7:0 = 8
// buffer: 8:0 = 9
// buffer: 9:0 = 10
// buffer: 10:0 = 11
// buffer: 11:0 = 12
// buffer: 12:0 = 13
// buffer: 13:0 = 14
// buffer: 14:0 = 15
// buffer: 15:0 = 16
// buffer: 16:0 = 17
// buffer: 17:0 = 18
// expect: 0:0 = 1171
layout(push_constant) uniform Push { uint start; };
layout(set = 0, binding = 0) buffer B0 { uint v0; };
layout(set = 1, binding = 0) buffer B1 { uint v1; };
layout(set = 2, binding = 0) buffer B2 { uint v2; };
layout(set = 3, binding = 0) buffer B3 { uint v3; };
layout(set = 4, binding = 0) buffer B4 { uint v4; };
layout(set = 5, binding = 0) buffer B5 { uint v5; };
layout(set = 6, binding = 0) buffer B6 { uint v6; };
layout(set = 7, binding = 0) buffer B7 { uint v7; };
layout(set = 8, binding = 0) buffer B8 { uint v8; };
layout(set = 9, binding = 0) buffer B9 { uint v9; };
layout(set = 10, binding = 0) buffer B10 { uint v10; };
layout(set = 11, binding = 0) buffer B11 { uint v11; };
layout(set = 12, binding = 0) buffer B12 { uint v12; };
layout(set = 13, binding = 0) buffer B13 { uint v13; };
layout(set = 14, binding = 0) buffer B14 { uint v14; };
layout(set = 15, binding = 0) buffer B15 { uint v15; };
layout(set = 16, binding = 0) buffer B16 { uint v16; };
layout(set = 17, binding = 0) buffer B17 { uint v17; };

void main()
{
    v0 += start + v1 + v2 + v3 + v4 + v5 + v6 + v7 + v8 + v9 +
          v10 + v11 + v12 + v13 + v14 + v15 + v16 + v17;
}
