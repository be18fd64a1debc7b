// HLSL: structured buffers, out parameters, static arrays, matrices and interlocked operations.
// buffer: 0:0 = f32 1 2 u32 3 0 f32 4 5 u32 1 0
// expect: 0:0 = f32 7 10 u32 3 40 f32 19 28 u32 1 20
// buffer: 0:1 = 0
// expect: 0:1 = 4
struct Item { float2 position; uint kind; uint weight; };
[[vk::binding(0)]] RWStructuredBuffer<Item> items;
[[vk::binding(1)]] RWStructuredBuffer<uint> total;
static const uint weights[5] = {10, 20, 30, 40, 50};

void move(inout Item item, out uint kind)
{
    item.position = mul(item.position, float2x2(1, 2, 3, 4));
    item.weight = weights[item.kind];
    kind = item.kind;
}

[numthreads(2, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    Item item = items[id.x];
    uint kind;
    move(item, kind);
    items[id.x] = item;
    InterlockedAdd(total[0], kind);
}
