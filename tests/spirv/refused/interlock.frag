#version 450
#extension GL_ARB_fragment_shader_interlock : require
// error: fragment shader interlocks are not supported
void main() { beginInvocationInterlockARB(); endInvocationInterlockARB(); }
