// What a translated kernel and the driver know of each other.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { GENERIC, GLOBAL, SHARED, LOCAL, CONST } Space;
typedef enum { LOAD, STORE, ATOMIC } Access;

// The address of a module's nth variable. It fits 32 bits, as those of shared memory must.
#define VARIABLE_BITS 22
#define VARIABLE(n) ((uint64_t)((n) + 1) << VARIABLE_BITS)

typedef struct {
    Space space;
    uint32_t size;
    uint32_t offset;  // within the shared memory of a block, or the local memory of a thread
    void *contents;   // of a global or constant variable
} Variable;

typedef struct {
    uint64_t launches, loads, stores, atomics, shared_accesses, local_accesses;
    uint64_t lane_instructions, warp_instructions;
} Counters;

typedef struct {
    Counters counters;  // first, so that Python can read them in place
    const char *name, *symbol;
    void (*run)(char *parameters);
    uint32_t parameter_count;
    const uint32_t *parameter_offsets, *parameter_sizes;
    uint32_t variable_count, shared_bytes, local_bytes, stack_bytes;
    uint32_t most_threads;  // in a block, for the registers that the machine code takes
    const Variable *variables;
    const uint32_t *instructions_in;  // each basic block, by its rank
} Kernel;

typedef struct { uint32_t thread, threads, block, blocks; } Position;
extern Position position;  // of the running thread
extern bool is_tracing;
extern uint64_t idleness;  // zero when memory has just changed

typedef enum { SYNC, SHUFFLE, VOTE, MATCH, REDUCE } Collective;

// `line` is the instruction's line in the PTX.
void *access_memory(uint64_t address, uint32_t size, Space space, Access access, uint32_t line);
void record_visit(uint32_t rank);
uint32_t block_barrier(bool vote, uint32_t line);  // returns how many threads voted yes
// Waits for the lanes in `mask` and returns those that came. `offered(lane)` is then the value of each.
uint32_t warp_exchange(Collective collective, uint32_t mask, uint64_t value, uint32_t line);
uint64_t offered(uint32_t lane);
uint32_t active_lanes(uint32_t line);
void yield(void);
void note_idleness(bool may_be_waiting, uint32_t line);
_Noreturn void trap(uint32_t line);

#define VISIT(rank) if (is_tracing) record_visit(rank)
#define POISON 0x5A
#define WARP 32
