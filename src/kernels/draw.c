#include "kernels/entries.h"
#include "kernels/sampler.h"

static void draw_blocks(LaneStreams *streams, Draw draw, float *out, int64_t blocks) {
    for (int lane = 0; lane < STREAM_LANES; lane += LANES) {
        Sampler sampler = sampler_load(streams, lane);
        for (int64_t block = 0; block < blocks; block++) {
            Pair pair = draw_pair(&sampler, draw);
            store(out + block * DRAW_BLOCK + lane, pair.first);
            store(out + block * DRAW_BLOCK + STREAM_LANES + lane, pair.second);
        }
        sampler_store(&sampler, streams, lane);
    }
}

void KERNEL(draw)(LaneStreams *streams, Draw draw, float *out, int64_t n) {
    int64_t rest = n % DRAW_BLOCK;
    draw_blocks(streams, draw, out, n / DRAW_BLOCK);
    if (rest == 0) return;
    float last[DRAW_BLOCK];
    draw_blocks(streams, draw, last, 1);
    memcpy(out + n - rest, last, (size_t)rest * sizeof *out);
}
