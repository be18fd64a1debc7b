// A step of a particle system: structures in buffers, early exits and an atomic.
#version 450
layout(local_size_x = 128) in;
struct Spark { vec4 at, speed; vec2 life; };
layout(binding = 0) buffer Sparks { Spark sparks[]; };
layout(binding = 1) uniform World { vec4 balls[8]; vec3 wind; float step; uint count, ball_count; };
layout(binding = 2) buffer Spent { uint spent_count, spent[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    if (i >= count)
        return;
    Spark s = sparks[i];
    s.speed.xyz += (wind - s.speed.xyz * length(s.speed.xyz)) * step;
    for (uint j = 0; j < ball_count; j++) {
        vec3 apart = s.at.xyz - balls[j].xyz;
        if (dot(apart, apart) > balls[j].w)
            continue;
        s.speed.xyz = reflect(s.speed.xyz, normalize(apart));
        if (++s.life.y > 3)
            break;
    }
    s.at += s.speed * step;
    s.life.x -= step;
    if (s.life.x < 0 || any(greaterThan(abs(s.at.xyz), vec3(100))))
        spent[atomicAdd(spent_count, 1)] = i;
    else
        sparks[i] = s;
}
