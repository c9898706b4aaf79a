// Barriers and warp-synchronous instructions, as the PTX manual defines them for sm_70 and later.
#include "driver.h"

#define POISON_WORD 0x5A5A5A5A5A5A5A5A

static Thread *first_lane(void) { return running - running->index % WARP; }
static Warp *own_warp(void) { return &running->block->warps[running->index / WARP]; }
static uint32_t own_bit(void) { return 1u << running->index % WARP; }

#define FOR_EACH_LANE(lane, mask) \
    for (uint32_t rest_##lane = (mask), lane; rest_##lane && (lane = __builtin_ctz(rest_##lane), 1); \
         rest_##lane &= rest_##lane - 1)

static void reconverge(Thread *lanes) {
    uint32_t count = position.threads - lanes->index;
    if (is_tracing) count_instructions(lanes, count < WARP ? count : WARP);
}

// A GPU lets a barrier pass without the threads that have ended. CUDA's rules do not, and nor does this.
uint32_t block_barrier(bool vote, uint32_t line) {
    Block *block = running->block;
    if (block->alive < position.threads)
        fault(LAUNCH_FAILED, line, "divergent barrier: other threads of the block have ended");
    if (block->at_barrier && block->barrier_line != line)
        fault(LAUNCH_FAILED, line, "divergent barrier: other threads wait at line %u", block->barrier_line);
    block->barrier_line = line;
    block->votes += vote;
    running->state = AT_BARRIER;
    if (++block->at_barrier == position.threads) {
        block->last_votes = block->votes;
        block->at_barrier = block->votes = 0;
        for (uint32_t index = 0; index < position.threads; index++) {
            if (index % WARP == 0) reconverge(block->threads + index);
            resume(block->threads + index);
        }
    }
    suspend();
    return block->last_votes;
}

// Releases the lanes that wait with `waiter`, if all that its mask names have come or ended.
static void try_collective(const Thread *waiter) {
    Thread *lanes = first_lane();
    Warp *warp = own_warp();
    uint32_t partners = waiter->mask & warp->alive;
    if (partners & ~warp->waiting) return;
    Offers offers;
    for (uint32_t lane = 0; lane < WARP; lane++) offers.of[lane] = POISON_WORD;
    FOR_EACH_LANE(lane, partners) {
        if (lanes[lane].mask != waiter->mask || lanes[lane].collective != waiter->collective) return;
        offers.of[lane] = lanes[lane].offer;
    }
    if (partners == warp->alive) reconverge(lanes);
    warp->waiting &= ~partners;
    FOR_EACH_LANE(lane, partners) {
        // A lane may reach its next collective before the others have read, so each gets a copy.
        if (waiter->collective != SYNC) lanes[lane].offers = offers;
        lanes[lane].partners = partners;
        resume(&lanes[lane]);
    }
}

uint32_t warp_exchange(Collective collective, uint32_t mask, uint64_t value, uint32_t line) {
    if (!(mask & own_bit())) fault(LAUNCH_FAILED, line, "a lane is not in the mask %#x that it gave", mask);
    running->state = AT_COLLECTIVE;
    running->collective = collective, running->mask = mask, running->offer = value, running->line = line;
    own_warp()->waiting |= own_bit();
    try_collective(running);
    suspend();
    return running->partners;
}

uint64_t offered(uint32_t lane) { return running->offers.of[lane]; }

// Any set of lanes may be active together. Here it is those that arrive while the first one dawdles.
uint32_t active_lanes(uint32_t line) {
    running->gathering_at = line;
    for (uint32_t patience = random_below(8); patience && running->gathering_at; patience--) yield();
    if (running->gathering_at) {
        Thread *lanes = first_lane();
        uint32_t gathered = 0;
        FOR_EACH_LANE(lane, own_warp()->alive)
            gathered |= (uint32_t)(lanes[lane].gathering_at == line) << lane;
        FOR_EACH_LANE(lane, gathered) lanes[lane].gathering_at = 0, lanes[lane].partners = gathered;
    }
    return running->partners;
}

void leave_block(void) {
    Block *block = running->block;
    Warp *warp = own_warp();
    if (block->at_barrier)
        fault(LAUNCH_FAILED, block->barrier_line, "divergent barrier: a thread ended while others wait");
    running->state = EXITED;
    block->alive--;
    warp->alive &= ~own_bit();
    if (!warp->alive) reconverge(first_lane());
    FOR_EACH_LANE(lane, warp->waiting) {
        if (warp->waiting >> lane & 1) try_collective(first_lane() + lane);
    }
}
