/* Puts the simulator behind Mesa's stand-in device, which accepts work and does nothing.
 *
 * Preloaded ahead of the stand-in, this library watches the driver's calls to the kernel: it
 * mirrors each binding of memory into the simulator, and runs each submission before it returns.
 * So waves start from the very register values and descriptors that RADV gives a card, and nothing
 * here depends on RADV's private structures. */
#include "gpu.h"

#include <amdgpu_drm.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct binding {
    struct binding *next;
    uint64_t address, size;
    char *memory;
} binding;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static binding *bindings;

void gpu_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    fputs("simulated GPU: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(1);
}

wavec_sim *gpu_device(void)
{
    static wavec_sim *device;
    if (!device && wavec_sim_create(getenv("WAVEC_TARGET"), &device))
        gpu_fail("WAVEC_TARGET must name the stand-in's chip");
    return device;
}

const isa_chip *gpu_chip(void)
{
    static const isa_chip *chip;
    if (!chip && gpu_device())
        chip = isa_find_chip(getenv("WAVEC_TARGET"));
    return chip;
}

static uint64_t offset_in(const binding *b, uint64_t address)
{
    return (address - b->address) << 16 >> 16;
}

void *gpu_memory(uint64_t address, uint64_t size)
{
    for (const binding *b = bindings; b; b = b->next)
        if (offset_in(b, address) + size <= b->size)
            return b->memory + offset_in(b, address);
    gpu_fail("a command refers to unbound address 0x%llx", (unsigned long long)address);
}

static int stand_in_ioctl(int file, unsigned long request, void *argument)
{
    union {
        void *symbol;
        int (*function)(int, unsigned long, ...);
    } next = {dlsym(RTLD_NEXT, "ioctl")};
    return next.function(file, request, argument);
}

/* The driver varies the low bits of an image's address to vary its tiling. Untiled, that shifts
 * the image, from GFX10 on at times past the end of its memory. RADV_DEBUG=vm leaves room for this.
 */
static uint64_t slack_bytes(void)
{
    return gpu_chip()->generation >= GFX10_1 ? 0x10000 : 0;
}

static void bind_memory(int file, const struct drm_amdgpu_gem_va *request)
{
    union drm_amdgpu_gem_mmap place = {.in.handle = request->handle};
    if (stand_in_ioctl(file, DRM_IOCTL_AMDGPU_GEM_MMAP, &place) || request->offset_in_bo)
        gpu_fail("cannot follow a binding of memory");
    binding *b = malloc(sizeof *b);
    uint64_t size = request->map_size + slack_bytes();
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    /* The stand-in maps no more than the object, which may end anywhere in its last page. */
    size_t length = request->map_size - 4095;
    char *object =
        mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)place.out.addr_ptr);
    if (!b || memory == MAP_FAILED || object == MAP_FAILED ||
        mremap(object, length, length, MREMAP_MAYMOVE | MREMAP_FIXED, memory) == MAP_FAILED ||
        wavec_sim_map(gpu_device(), request->va_address, memory, size, 0))
        gpu_fail("cannot map 0x%llx", (unsigned long long)request->va_address);
    *b = (binding){bindings, request->va_address, size, memory};
    bindings = b;
}

static void unbind_memory(uint64_t address)
{
    binding **link = &bindings;
    while (*link && offset_in(*link, address))
        link = &(*link)->next;
    binding *b = *link;
    if (!b)
        return;
    *link = b->next;
    wavec_sim_unmap(gpu_device(), b->address);
    munmap(b->memory, b->size);
    free(b);
}

/* The kernel's interface carries pointers as integers. */
static const void *pointer(uint64_t value)
{
    return (const void *)(uintptr_t)value; /* NOLINT(performance-no-int-to-ptr) */
}

static void submit(const struct drm_amdgpu_cs_in *submission)
{
    const uint64_t *chunks = pointer(submission->chunks);
    for (uint32_t i = 0; i < submission->num_chunks; i++) {
        const struct drm_amdgpu_cs_chunk *chunk = pointer(chunks[i]);
        const struct drm_amdgpu_cs_chunk_ib *buffer = pointer(chunk->chunk_data);
        if (chunk->chunk_id != AMDGPU_CHUNK_ID_IB)
            continue;
        if (buffer->ip_type != AMDGPU_HW_IP_GFX && buffer->ip_type != AMDGPU_HW_IP_COMPUTE)
            gpu_fail("only the graphics and compute queues are simulated");
        gpu_run_commands(buffer->va_start, buffer->ib_bytes / 4);
    }
}

static void observe(int file, unsigned command, const void *argument)
{
    const struct drm_amdgpu_gem_va *mapping = argument;
    if (command == DRM_AMDGPU_CS)
        submit(argument);
    else if (mapping->operation == AMDGPU_VA_OP_UNMAP)
        unbind_memory(mapping->va_address);
    else if (mapping->operation == AMDGPU_VA_OP_MAP && mapping->handle)
        bind_memory(file, mapping);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
WAVEC_SIM_API int ioctl(int file, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);

    unsigned command = _IOC_NR(request) - DRM_COMMAND_BASE;
    if (_IOC_TYPE(request) == DRM_IOCTL_BASE &&
        (command == DRM_AMDGPU_GEM_VA || command == DRM_AMDGPU_CS)) {
        pthread_mutex_lock(&lock);
        observe(file, command, argument);
        pthread_mutex_unlock(&lock);
    }
    return stand_in_ioctl(file, request, argument);
}
