// The part of CUDA's driver API that Riata and numba-cuda call. It is as strict as the manual: nothing works
// before cuInit or without a current context, and memory and modules belong to one device.
// All work is done before a call returns, so streams need no order.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"

#define ANY_DEVICE (-1)
#define MOST_PARAMETER_BYTES 32764

typedef struct { int device; } Context;
typedef struct { Kernel *kernel; int device; } Module;  // it has one kernel, and is that kernel's handle too

// Python sets and reads these.
Kernel *(*translate)(const void *image, Result *failure);
bool is_executing = true;
uint64_t uploaded, downloaded, allocation_count, allocations_left = UINT64_MAX;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Context contexts[DEVICES];
static int visible[DEVICES], visible_count = -1;
static __thread Context *context_stack[16];
static __thread int context_depth;
static __thread Result explained;  // the result that `explanation` is about
static __thread char explanation[sizeof last_fault];

#define CURRENT_DEVICE (context_stack[context_depth - 1]->device)
#define REQUIRE(condition, failure) if (!(condition)) return failure
#define REQUIRE_INIT REQUIRE(visible_count > 0, NOT_INITIALIZED)
#define REQUIRE_DEVICE(device) REQUIRE_INIT; REQUIRE(0 <= device && device < visible_count, INVALID_DEVICE)
#define REQUIRE_CONTEXT REQUIRE_INIT; REQUIRE(context_depth, INVALID_CONTEXT)
// Holds the lock until the end of the scope.
#define LOCKED __attribute__((cleanup(unlock))) int held = pthread_mutex_lock(&lock)
static void unlock(int *held) { pthread_mutex_unlock(&lock); }

// Devices

// CUDA_VISIBLE_DEVICES lists numbers or UUIDs, and counts up to its first bad entry.
static void find_visible_devices(void) {
    const char *entry = getenv("CUDA_VISIBLE_DEVICES") ?: "0,1,2,3";
    for (visible_count = 0; entry && visible_count < DEVICES; visible_count++) {
        char *end;
        bool is_uuid = !strncmp(entry, "GPU-", 4);
        long number = is_uuid ? strtol(entry + 4, &end, 16) % 256 - 1 : strtol(entry, &end, 10);
        if (end == entry || number < 0 || number >= DEVICES) return;
        visible[visible_count] = number;
        contexts[visible_count].device = visible_count;
        entry = (end = strchr(entry, ',')) ? end + 1 : NULL;
    }
}

Result cuInit(unsigned flags) {
    LOCKED;
    if (visible_count < 0) find_visible_devices();
    return visible_count ? SUCCESS : NO_DEVICE;
}

Result cuDriverGetVersion(int *version) { *version = 13000; return SUCCESS; }
Result cuDeviceGetCount(int *count) { REQUIRE_INIT; *count = visible_count; return SUCCESS; }
Result cuDeviceGet(int *device, int ordinal) { REQUIRE_DEVICE(ordinal); *device = ordinal; return SUCCESS; }

Result cuDeviceGetName(char *name, int room, int device) {
    REQUIRE_DEVICE(device);
    snprintf(name, room, "Emulated H100 %d", visible[device]);
    return SUCCESS;
}

Result cuDeviceGetUuid_v2(char *uuid, int device) {
    REQUIRE_DEVICE(device);
    memset(uuid, visible[device] + 1, 16);
    return SUCCESS;
}

Result cuDeviceGetAttribute(int *value, int attribute, int device) {
    enum { THREADS_PER_BLOCK = 1, SHARED_PER_BLOCK = 8, WARP_SIZE = 10, MULTIPROCESSORS = 16,
           THREADS_PER_MULTIPROCESSOR = 39, MAJOR = 75, MINOR = 76, HAS_MEMORY_POOLS = 115 };
    REQUIRE_DEVICE(device);
    switch (attribute) {
    case THREADS_PER_BLOCK: *value = MOST_THREADS_PER_BLOCK; break;
    case SHARED_PER_BLOCK: *value = 48 << 10; break;
    case WARP_SIZE: *value = WARP; break;
    case MULTIPROCESSORS: *value = 132; break;
    case THREADS_PER_MULTIPROCESSOR: *value = 2048; break;
    case HAS_MEMORY_POOLS: *value = true; break;
    case MAJOR: *value = 9; break;
    case MINOR: default: *value = 0;
    }
    return SUCCESS;
}

// Contexts

Result cuDevicePrimaryCtxRetain(Context **context, int device) {
    REQUIRE_DEVICE(device);
    *context = &contexts[device];
    return SUCCESS;
}

Result cuDevicePrimaryCtxRelease_v2(int device) { REQUIRE_DEVICE(device); return SUCCESS; }

Result cuCtxGetCurrent(Context **context) {
    REQUIRE_INIT;
    *context = context_depth ? context_stack[context_depth - 1] : NULL;
    return SUCCESS;
}

Result cuCtxPushCurrent_v2(Context *context) {
    REQUIRE(contexts <= context && context < contexts + visible_count, INVALID_CONTEXT);
    REQUIRE(context_depth < sizeof context_stack / sizeof *context_stack, INVALID_VALUE);
    context_stack[context_depth++] = context;
    return SUCCESS;
}

Result cuCtxPopCurrent_v2(Context **context) {
    REQUIRE_CONTEXT;
    context_depth--;
    if (context) *context = context_stack[context_depth];
    return SUCCESS;
}

Result cuCtxSetCurrent(Context *context) {
    REQUIRE_INIT;
    if (context_depth) context_depth--;
    return context ? cuCtxPushCurrent_v2(context) : SUCCESS;
}

Result cuCtxGetDevice(int *device) { REQUIRE_CONTEXT; *device = CURRENT_DEVICE; return SUCCESS; }
Result cuCtxSynchronize(void) { REQUIRE_CONTEXT; return SUCCESS; }
Result cuStreamSynchronize(void *stream) { return cuCtxSynchronize(); }
Result cuStreamGetCtx(void *stream, Context **context) { REQUIRE_CONTEXT; return cuCtxGetCurrent(context); }

// Memory

Result cuMemGetInfo_v2(size_t *available, size_t *total) {
    REQUIRE_CONTEXT;
    LOCKED;
    *available = capacity > allocated[CURRENT_DEVICE] ? capacity - allocated[CURRENT_DEVICE] : 0;
    *total = capacity;
    return SUCCESS;
}

Result cuMemAlloc_v2(uint64_t *address, size_t size) {
    REQUIRE_CONTEXT;
    LOCKED;
    REQUIRE(allocations_left, OUT_OF_MEMORY);
    allocations_left--, allocation_count++;
    return allocate(CURRENT_DEVICE, size, address);
}

Result cuMemFree_v2(uint64_t address) { REQUIRE_CONTEXT; LOCKED; return release(address); }

// The pool keeps nothing, so that memory from it is poisoned and checked like any other.
Result cuMemAllocAsync(uint64_t *address, size_t size, void *stream) { return cuMemAlloc_v2(address, size); }
Result cuMemFreeAsync(uint64_t address, void *stream) { return cuMemFree_v2(address); }

Result cuDeviceGetDefaultMemPool(Context **pool, int device) {
    return cuDevicePrimaryCtxRetain(pool, device);
}

Result cuMemPoolSetAttribute(Context *pool, int attribute, void *value) {
    return pool ? SUCCESS : INVALID_VALUE;
}

#define REQUIRE_MAPPED(host, address, size) \
    void *host = host_address(CURRENT_DEVICE, address, size); \
    REQUIRE(host || !size, INVALID_VALUE)

Result cuMemcpyHtoD_v2(uint64_t to, const void *from, size_t size) {
    REQUIRE_CONTEXT;
    LOCKED;
    REQUIRE_MAPPED(target, to, size);
    memcpy(target, from, size);
    uploaded += size;
    return SUCCESS;
}

Result cuMemcpyDtoH_v2(void *to, uint64_t from, size_t size) {
    REQUIRE_CONTEXT;
    LOCKED;
    REQUIRE_MAPPED(source, from, size);
    memcpy(to, source, size);
    downloaded += size;
    return SUCCESS;
}

Result cuMemcpyDtoD_v2(uint64_t to, uint64_t from, size_t size) {
    REQUIRE_CONTEXT;
    LOCKED;
    REQUIRE_MAPPED(source, from, size);
    REQUIRE_MAPPED(target, to, size);
    memmove(target, source, size);
    return SUCCESS;
}

// Modules and libraries

static Result load(Module **module, const void *image, int device) {
    Result failure = INVALID_IMAGE;
    Kernel *translated = translate(image, &failure);
    REQUIRE(translated, failure);
    *module = malloc(sizeof **module);
    **module = (Module){translated, device};
    return SUCCESS;
}

Result cuModuleLoadData(Module **module, const void *image) {
    REQUIRE_CONTEXT;
    return load(module, image, CURRENT_DEVICE);
}

Result cuModuleGetFunction(Module **function, Module *module, const char *symbol) {
    REQUIRE(!strcmp(symbol, module->kernel->symbol), NOT_FOUND);
    *function = module;
    return SUCCESS;
}

Result cuLibraryLoadData(Module **library, const void *image) { return load(library, image, ANY_DEVICE); }
Result cuLibraryUnload(Module *library) { return SUCCESS; }
Result cuLibraryGetKernel(Module **kernel, Module *library, const char *symbol) {
    return cuModuleGetFunction(kernel, library, symbol);
}
Result cuKernelGetLibrary(Module **library, Module *kernel) { *library = kernel; return SUCCESS; }

Result cuKernelGetAttribute(int *value, int attribute, Module *kernel, int device) {
    *value = 0;
    return SUCCESS;
}

// Launches

Result cuLaunchKernel(Module *function, unsigned blocks, unsigned grid_y, unsigned grid_z, unsigned threads,
                      unsigned block_y, unsigned block_z, unsigned dynamic_shared_bytes, void *stream,
                      void **pointers, void **extra) {
    _Alignas(16) char parameters[MOST_PARAMETER_BYTES];
    REQUIRE_CONTEXT;
    REQUIRE(function, INVALID_HANDLE);
    REQUIRE(function->device == ANY_DEVICE || function->device == CURRENT_DEVICE, INVALID_HANDLE);
    REQUIRE(blocks && blocks <= INT32_MAX && threads && threads <= MOST_THREADS_PER_BLOCK, INVALID_VALUE);
    REQUIRE(grid_y == 1 && grid_z == 1 && block_y == 1 && block_z == 1, NOT_SUPPORTED);
    REQUIRE(!dynamic_shared_bytes && !extra, NOT_SUPPORTED);
    REQUIRE(threads <= function->kernel->most_threads, LAUNCH_OUT_OF_RESOURCES);
    Kernel *launched = function->kernel;
    for (uint32_t each = 0; each < launched->parameter_count; each++)
        memcpy(parameters + launched->parameter_offsets[each], pointers[each],
               launched->parameter_sizes[each]);
    LOCKED;
    launched->counters.launches++;
    Result result = is_executing ? run_grid(launched, CURRENT_DEVICE, blocks, threads, parameters) : SUCCESS;
    if (result && result != OUT_OF_MEMORY) {
        explained = result;
        fprintf(stderr, "emulator: %s\n", strcpy(explanation, last_fault));
    }
    return result;
}

typedef struct { unsigned grid[3], block[3], dynamic_shared_bytes; void *stream; } LaunchConfig;

Result cuLaunchKernelEx(const LaunchConfig *config, Module *function, void **pointers, void **extra) {
    const unsigned *grid = config->grid, *block = config->block;
    return cuLaunchKernel(function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                          config->dynamic_shared_bytes, config->stream, pointers, extra);
}

// Errors and entry points

Result cuGetErrorName(Result result, const char **name) {
#define NAME(code) case code: *name = "CUDA_ERROR_" #code; return SUCCESS
    switch (result) {
        NAME(INVALID_VALUE); NAME(OUT_OF_MEMORY); NAME(NOT_INITIALIZED); NAME(NO_DEVICE);
        NAME(INVALID_DEVICE); NAME(INVALID_IMAGE); NAME(INVALID_CONTEXT); NAME(INVALID_HANDLE);
        NAME(NOT_FOUND); NAME(ILLEGAL_ADDRESS); NAME(LAUNCH_OUT_OF_RESOURCES); NAME(MISALIGNED_ADDRESS);
        NAME(LAUNCH_FAILED); NAME(NOT_SUPPORTED);
    case SUCCESS: *name = "CUDA_SUCCESS"; return SUCCESS;
    default: *name = NULL; return INVALID_VALUE;
    }
}

Result cuGetErrorString(Result result, const char **text) {
    *text = result && result == explained ? explanation : "refused by the emulator";
    return SUCCESS;
}

static Result not_emulated(void) { return NOT_SUPPORTED; }

// The newest version of a function. cuda.core will not start unless there is one for every name.
Result cuGetProcAddress_v2(const char *symbol, void **function, int version, uint64_t flags, int *status) {
    void *self = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    char second[128];
    snprintf(second, sizeof second, "%s_v2", symbol);
    *function = dlsym(self, second) ?: dlsym(self, symbol) ?: not_emulated;
    if (status) *status = 0;
    return SUCCESS;
}
