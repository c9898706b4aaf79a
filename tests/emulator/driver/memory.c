// Device memory. An address holds its allocation's number in the high bits and an offset in the low ones,
// so no stray index reaches another allocation, and the host cannot follow a device pointer.
#include <stdlib.h>
#include <string.h>

#include "driver.h"

#define OFFSET_BITS 40
#define NUMBERS (1 << 20)
#define MOST_POISONED (1 << 28)  // the rest of a larger allocation is left untouched, to spare the host

typedef struct { char *contents; uint64_t size; int device; } Allocation;

static Allocation allocations[NUMBERS];
static uint32_t last_number;
uint64_t capacity = 2ull << 30, allocated[DEVICES];

Result allocate(int device, size_t size, uint64_t *address) {
    if (!size) return INVALID_VALUE;
    if (size > capacity || allocated[device] + size > capacity) return OUT_OF_MEMORY;
    char *contents = malloc(size);
    if (!contents) return OUT_OF_MEMORY;
    memset(contents, POISON, size < MOST_POISONED ? size : MOST_POISONED);
    // Numbers go round, so that a freed address stays invalid for long.
    do last_number = last_number % (NUMBERS - 1) + 1;
    while (allocations[last_number].contents);
    allocations[last_number] = (Allocation){contents, size, device};
    allocated[device] += size;
    *address = (uint64_t)last_number << OFFSET_BITS;
    return SUCCESS;
}

Result release(uint64_t address) {
    uint64_t number = address >> OFFSET_BITS;
    if (number >= NUMBERS || address != number << OFFSET_BITS || !allocations[number].contents)
        return INVALID_VALUE;
    allocated[allocations[number].device] -= allocations[number].size;
    free(allocations[number].contents);
    allocations[number] = (Allocation){0};
    return SUCCESS;
}

// NULL unless all the bytes lie in one allocation of this device.
void *host_address(int device, uint64_t address, size_t size) {
    uint64_t number = address >> OFFSET_BITS, offset = address - (number << OFFSET_BITS);
    if (number >= NUMBERS) return NULL;
    Allocation *allocation = &allocations[number];
    bool fits = size <= allocation->size && offset <= allocation->size - size;
    return fits && allocation->device == device ? allocation->contents + offset : NULL;
}

static void *within_variable(uint64_t address, uint32_t size, Space *space) {
    uint64_t number = (address >> VARIABLE_BITS) - 1, offset = address % (1 << VARIABLE_BITS);
    if (number >= kernel->variable_count) return NULL;
    const Variable *variable = &kernel->variables[number];
    if (offset + size > variable->size) return NULL;
    *space = variable->space;
    if (*space == SHARED) return running->block->shared + variable->offset + offset;
    if (*space == LOCAL) return running->local + variable->offset + offset;
    return (char *)variable->contents + offset;
}

static _Noreturn void out_of_bounds(uint64_t address, uint32_t size, const char *verb, uint32_t line) {
    // The nearest start, since an index may also be too low.
    int bits = address >> 32 ? OFFSET_BITS : VARIABLE_BITS;
    uint64_t number = (address + (1ull << (bits - 1))) >> bits, extent = 0;
    if (bits == OFFSET_BITS && number < NUMBERS && allocations[number].device == running_device)
        extent = allocations[number].size;
    if (bits == VARIABLE_BITS && number - 1 < kernel->variable_count)
        extent = kernel->variables[number - 1].size;
    if (!extent)
        fault(ILLEGAL_ADDRESS, line, "out of bounds: %s of %u bytes at %#lx, where nothing is allocated",
              verb, size, address);
    fault(ILLEGAL_ADDRESS, line, "out of bounds: %s of %u bytes at offset %ld of %s of %lu bytes", verb, size,
          (int64_t)(address - (number << bits)),
          bits == OFFSET_BITS ? "an allocation" : "a variable", extent);
}

// The caller makes the access before any other thread runs, so every access is atomic.
void *access_memory(uint64_t address, uint32_t size, Space named, Access access, uint32_t line) {
    static const char *const verbs[] = {"a load", "a store", "an atomic update"};
    Space space = GLOBAL;
    void *host = address >> 32 ? host_address(running_device, address, size)
                               : within_variable(address, size, &space);
    if (!host) out_of_bounds(address, size, verbs[access], line);
    if (address & (size - 1))
        fault(MISALIGNED_ADDRESS, line, "misaligned: %s of %u bytes at %#lx", verbs[access], size, address);
    if ((named != GENERIC && named != space) || (space == CONST && access != LOAD))
        fault(ILLEGAL_ADDRESS, line, "%s at %#lx is in the wrong state space", verbs[access], address);

    Counters *counters = &kernel->counters;
    if (space == LOCAL) {
        counters->local_accesses++;
        return host;
    }
    if (space == SHARED) counters->shared_accesses++;
    else if (access == LOAD) counters->loads++;
    else if (access == STORE) counters->stores++;
    else counters->atomics++;
    if (access == STORE) idleness = 0;
    else note_idleness(access == ATOMIC, line);
    perhaps_yield();
    return host;
}
