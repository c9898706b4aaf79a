// Counts what a warp would pay for the paths that its lanes took, whatever order they really ran in.
//
// Each lane records its basic blocks. Whenever all lanes meet (at a barrier, at a warp instruction that
// names them all, or at the end) the records are replayed in step: the warp issues the block of lowest rank
// that any lane needs next, for all the lanes that need it. With the ranks of ranking.py, lanes that part
// wait for each other where their paths join, and a loop lasts as long as its slowest lane.
#include <stdlib.h>

#include "driver.h"

#define ENDED UINT32_MAX

bool is_tracing;

void record_visit(uint32_t rank) {
    Trace *trace = &running->trace;
    if (trace->length == trace->room) {
        trace->room = 2 * trace->room + 64;
        trace->ranks = realloc(trace->ranks, trace->room * sizeof *trace->ranks);
        if (!trace->ranks) fault(LAUNCH_FAILED, 0, "the host has no room to record a lane's path");
    }
    trace->ranks[trace->length++] = rank;
}

void count_instructions(Thread *lanes, uint32_t count) {
    size_t replayed[WARP] = {0};
    uint32_t next[WARP], issued = ENDED;
    for (uint32_t lane = 0; lane < count; lane++) {
        next[lane] = lanes[lane].trace.length ? lanes[lane].trace.ranks[0] : ENDED;
        if (next[lane] < issued) issued = next[lane];
    }
    while (issued != ENDED) {
        uint64_t busy = 0, instructions = kernel->instructions_in[issued];
        uint32_t lowest = ENDED;
        for (uint32_t lane = 0; lane < count; lane++) {
            if (next[lane] == issued) {
                const Trace *trace = &lanes[lane].trace;
                next[lane] = ++replayed[lane] < trace->length ? trace->ranks[replayed[lane]] : ENDED;
                busy++;
            }
            if (next[lane] < lowest) lowest = next[lane];
        }
        kernel->counters.warp_instructions += instructions;
        kernel->counters.lane_instructions += instructions * busy;
        issued = lowest;
    }
    for (uint32_t lane = 0; lane < count; lane++) lanes[lane].trace.length = 0;
}
