// What the parts of the driver share. One lock, taken in api.c, guards all of it.
#pragma once
#include "kernel.h"

typedef enum {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NOT_INITIALIZED = 3,
    NO_DEVICE = 100,
    INVALID_DEVICE = 101,
    INVALID_IMAGE = 200,
    INVALID_CONTEXT = 201,
    INVALID_HANDLE = 400,
    NOT_FOUND = 500,
    ILLEGAL_ADDRESS = 700,
    LAUNCH_OUT_OF_RESOURCES = 701,
    MISALIGNED_ADDRESS = 716,
    LAUNCH_FAILED = 719,
    NOT_SUPPORTED = 801,
} Result;

#define DEVICES 4
#define MOST_THREADS_PER_BLOCK 1024

typedef struct { uint32_t *ranks; size_t length, room; } Trace;

typedef struct { uint64_t of[WARP]; } Offers;

typedef struct Block Block;
typedef struct {
    void *stack_pointer;
    Block *block;
    uint32_t index;
    enum { RUNNABLE, AT_BARRIER, AT_COLLECTIVE, EXITED } state;
    uint32_t line;  // where it waits
    Collective collective;
    uint32_t mask, partners, gathering_at;
    uint64_t offer;
    char *local;
    Trace trace;
    Offers offers;
} Thread;

typedef struct { uint32_t alive, waiting; } Warp;

struct Block {
    uint32_t index, alive, at_barrier, barrier_line, votes, last_votes;
    Thread *threads;
    Warp warps[MOST_THREADS_PER_BLOCK / WARP];
    char *shared;
};

// threads.c
extern Kernel *kernel;
extern Thread *running;
extern int running_device;
extern char last_fault[512];
Result run_grid(Kernel *launched, int device, uint32_t blocks, uint32_t threads, char *parameters);
void perhaps_yield(void);
void suspend(void);
void resume(Thread *thread);
uint32_t random_below(uint32_t bound);
_Noreturn void fault(Result result, uint32_t line, const char *format, ...);

// synchronisation.c
void leave_block(void);

// memory.c
extern uint64_t capacity, allocated[DEVICES];
Result allocate(int device, size_t size, uint64_t *address);
Result release(uint64_t address);
void *host_address(int device, uint64_t address, size_t size);

// lanes.c
void count_instructions(Thread *lanes, uint32_t count);
