// Instances that sway, with matrices stored by row and picked in each lane.
#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in uvec2 bones;
layout(location = 3) in float blend;
layout(binding = 0, row_major) uniform Frame { mat4 to_screen; vec4 offsets[64]; float time; };
layout(binding = 1) readonly buffer Pose { mat4 pose[]; };
layout(location = 0) out vec3 out_normal;
layout(location = 1) flat out int instance;

void main()
{
    mat4 skin = pose[bones.x] * blend + pose[bones.y] * (1 - blend);
    vec4 offset = offsets[gl_InstanceIndex], at = skin * position;
    float s = sin(time + offset.w), c = cos(time + offset.w);
    at.xz = mat2(c, s, -s, c) * at.xz;
    gl_Position = to_screen * vec4(at.xyz + offset.xyz, 1);
    out_normal = normalize(transpose(inverse(mat3(skin))) * normal);
    instance = gl_InstanceIndex;
}
