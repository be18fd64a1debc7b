#version 450
// HLSL's compilers make a discard conditional on a constant. That needs no break either.
layout(location = 0) in float alpha;
layout(location = 0) out float color;

void clip(float x)
{
    if (x < 0)
        discard;
}

void main()
{
    if (alpha < 0.5)
        clip(-1);
    color = dFdx(alpha);
}
// has: |keep_lanes %
// has: swizzle
// lacks: break
