// Runs a grid. Each thread is a coroutine; blocks start in a random order, a few at a time, and at random
// accesses to memory the running thread gives way to any other, be it of its own warp.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "driver.h"

#define RESIDENT_THREADS 2048
#define MOST_RESIDENT_BLOCKS 64
#define LONGEST_TURN 16  // in accesses
#define MOST_IDLENESS (1ull << 31)

Kernel *kernel;
Thread *running;
Position position;
int running_device;
char last_fault[512];
uint64_t random_state, idleness;

static Thread threads[RESIDENT_THREADS], *runnable[RESIDENT_THREADS];
static Block blocks[MOST_RESIDENT_BLOCKS];
static uint32_t runnable_count, turn_left;
static char *parameters, *scratch;
static size_t scratch_bytes, thread_bytes;
static void *scheduler;
static Result outcome;

// Saves the registers that the System V ABI has a callee keep, and goes on from another stack.
// swapcontext would do, but it makes a system call each time.
void switch_stacks(void **from, void *to);
#define SAVED_REGISTERS 6
__asm__(
    ".text\n"
    "switch_stacks:\n"
    "  push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15\n"
    "  mov %rsp, (%rdi)\n"
    "  mov %rsi, %rsp\n"
    "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx\n"
    "  pop %rax\n"
    "  jmp *%rax\n");

// SplitMix64 (Steele, Lea and Flood 2014).
uint32_t random_below(uint32_t bound) {
    uint64_t mixed = random_state += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
    return (mixed >> 32) * bound >> 32;
}

void suspend(void) { switch_stacks(&running->stack_pointer, scheduler); }

void resume(Thread *thread) {
    thread->state = RUNNABLE;
    runnable[runnable_count++] = thread;
}

void yield(void) {
    if (!runnable_count) return;
    resume(running);
    suspend();
}

void perhaps_yield(void) {
    if (turn_left) turn_left--;
    else yield();
}

static void describe_fault(Result result, const Thread *thread, uint32_t line, const char *what) {
    snprintf(last_fault, sizeof last_fault, "%s (kernel %s, block %u, thread %u, line %u of its PTX)", what,
             kernel->name, thread->block->index, thread->index, line);
    outcome = result;
}

void fault(Result result, uint32_t line, const char *format, ...) {
    char what[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    describe_fault(result, running, line, what);
    suspend();
    abort();  // the scheduler never comes back
}

// Threads that spin cannot be told from ones that are slow. A long computation may only load, but a wait
// needs atomics or fences, so those use up the patience far sooner.
void note_idleness(bool may_be_waiting, uint32_t line) {
    if ((idleness += may_be_waiting ? 128 : 1) > MOST_IDLENESS)
        fault(LAUNCH_FAILED, line, "deadlock: no thread has stored anything or ended for very long");
}

void trap(uint32_t line) { fault(LAUNCH_FAILED, line, "a trap"); }

static void run_thread(void) {
    running->trace.length = 0;
    memset(running->local, POISON, kernel->local_bytes);
    kernel->run(parameters);
    idleness = 0;
    leave_block();
    suspend();
}

static void start_block(Block *block, uint32_t index) {
    uint32_t size = position.threads;
    block->index = index;
    block->alive = size;
    block->at_barrier = block->votes = 0;
    memset(block->shared, POISON, kernel->shared_bytes);
    for (uint32_t first = 0; first < size; first += WARP)
        block->warps[first / WARP] = (Warp){size - first < WARP ? (1u << (size - first)) - 1 : ~0u, 0};
    for (Thread *thread = block->threads; thread < block->threads + size; thread++) {
        char *top = scratch + (thread - threads + 1) * thread_bytes;
        thread->block = block;
        thread->index = thread - block->threads;
        thread->gathering_at = 0;
        thread->local = top - kernel->local_bytes;
        // A function expects to start eight bytes below a multiple of sixteen.
        void **entry = (void **)((uintptr_t)thread->local & ~15ul) - 2;
        *entry = run_thread;
        thread->stack_pointer = entry - SAVED_REGISTERS;
        resume(thread);
    }
}

// Stacks, local memory and shared memory. Only the pages that are used cost anything.
static bool reserve_scratch(size_t bytes) {
    if (bytes <= scratch_bytes) return true;
    if (scratch_bytes) munmap(scratch, scratch_bytes);
    scratch = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    scratch_bytes = scratch == MAP_FAILED ? 0 : bytes;
    return scratch_bytes;
}

static uint32_t *shuffled(uint32_t count) {
    uint32_t *order = malloc(count * sizeof *order);
    for (uint32_t next = 0; order && next < count; next++) {
        uint32_t place = random_below(next + 1);
        order[next] = place < next ? order[place] : next;
        order[place] = next;
    }
    return order;
}

static void report_deadlock(uint32_t resident_threads) {
    for (Thread *thread = threads; thread < threads + resident_threads && !outcome; thread++)
        if (thread->state == AT_COLLECTIVE)
            describe_fault(LAUNCH_FAILED, thread, thread->line,
                           "deadlock: a warp instruction waits for lanes that wait elsewhere");
}

Result run_grid(Kernel *launched, int device, uint32_t block_count, uint32_t size, char *given) {
    kernel = launched, running_device = device, parameters = given;
    position = (Position){.threads = size, .blocks = block_count};
    uint32_t resident = RESIDENT_THREADS / size;
    if (resident > MOST_RESIDENT_BLOCKS) resident = MOST_RESIDENT_BLOCKS;
    if (resident > block_count) resident = block_count;
    // An odd number of cache lines, or the tops of all stacks would compete for one set of the host's cache.
    thread_bytes = ((kernel->stack_bytes + kernel->local_bytes) / 64 + 1 | 1) * 64;
    size_t stacks = thread_bytes * resident * size;
    if (!reserve_scratch(stacks + (size_t)resident * kernel->shared_bytes)) return OUT_OF_MEMORY;
    uint32_t *order = shuffled(block_count), started = 0;
    if (!order) return OUT_OF_MEMORY;

    outcome = SUCCESS;
    runnable_count = idleness = 0;
    for (; started < resident; started++) {
        blocks[started].threads = threads + started * size;
        blocks[started].shared = scratch + stacks + started * kernel->shared_bytes;
        start_block(&blocks[started], order[started]);
    }
    while (runnable_count && !outcome) {
        uint32_t chosen = random_below(runnable_count);
        running = runnable[chosen];
        runnable[chosen] = runnable[--runnable_count];
        position.thread = running->index, position.block = running->block->index;
        turn_left = random_below(LONGEST_TURN);
        switch_stacks(&scheduler, running->stack_pointer);
        if (!running->block->alive && started < block_count) start_block(running->block, order[started++]);
    }
    free(order);
    report_deadlock(resident * size);
    return outcome;
}
