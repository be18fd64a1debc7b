#version 450
// error: outputs at location 32, beyond the last, 31, are not supported
layout(location = 31) out mat2 turn;
void main() { turn = mat2(1); }
