/* Two kernels, a call, scratch, and data of each kind, for what clang makes of them. */
constant int table[4] = {11, 22, 33, 44};
global int counter;

__attribute__((noinline)) static int look_up(int x)
{
    int products[20];
    for (int i = 0; i < 20; i++)
        products[i] = x * i;
    return products[x % 20] + table[x & 3];
}

kernel void first(global int *out, int n, local int *shared)
{
    int id = __builtin_amdgcn_workitem_id_x();
    shared[id] = n;
    out[id] = look_up(id) + shared[n] + counter++;
}

__attribute__((reqd_work_group_size(64, 2, 1))) kernel void second(global double *values, float x)
{
    for (int i = 0; values[i] > 0.25; i++)
        values[i] /= x;
}
