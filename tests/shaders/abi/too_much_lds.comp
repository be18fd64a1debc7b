#version 450
// error: needs 200000 bytes of workgroup memory
layout(local_size_x = 64) in;
layout(binding = 0) buffer Results { uint results[]; };
shared uint large[50000];

void main()
{
    large[results[0]] = 1;
    results[1] = large[results[2]];
}
