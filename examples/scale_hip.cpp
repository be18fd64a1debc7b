// Runs scale.comp through HIP. The hsa ABI makes it an ordinary kernel: see docs/abi.md.
//
//     wavec compile scale.comp --target gfx1100 -o scale.hsaco
//     hipcc scale_hip.cpp -o scale && ./scale scale.hsaco
#include <hip/hip_runtime_api.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

static void check(hipError_t error)
{
    if (error != hipSuccess) {
        std::fprintf(stderr, "%s\n", hipGetErrorString(error));
        std::exit(1);
    }
}

int main(int argc, char **argv)
{
    hipModule_t module;
    hipFunction_t kernel;
    check(hipModuleLoad(&module, argc > 1 ? argv[1] : "scale.hsaco"));
    check(hipModuleGetFunction(&kernel, module, "main"));

    std::vector<float> values(128);
    std::iota(values.begin(), values.end(), 0.0f);
    uint32_t bytes = values.size() * sizeof(float);
    void *buffer;
    check(hipMalloc(&buffer, bytes));
    check(hipMemcpy(buffer, values.data(), bytes, hipMemcpyHostToDevice));

    // An address and a size for each buffer, then the push constants as one argument.
    float factor = 2.5f;
    void *arguments[] = {&buffer, &bytes, &factor};
    const unsigned local_size_x = 64;
    check(hipModuleLaunchKernel(kernel, values.size() / local_size_x, 1, 1, local_size_x, 1, 1, 0,
                                nullptr, arguments, nullptr));

    check(hipMemcpy(values.data(), buffer, bytes, hipMemcpyDeviceToHost));
    std::printf("100 became %g\n", values[100]);
    check(hipFree(buffer));
    check(hipModuleUnload(module));
}
