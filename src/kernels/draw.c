#include "kernels/entries.h"
#include "kernels/sampler.h"

/* `draw_pair` in two passes, each short enough for the processor to overlap its turns. */
INLINE void draw_normal_blocks(Sampler *sampler, float *out, int64_t blocks) {
    for (int64_t at = 0; at < blocks * DRAW_BLOCK; at += DRAW_BLOCK) {
        const Words bits = next_words(&sampler->first);
        store(out + at, flip(chi_squared_2(split_uniform(bits)), bits));
    }
    for (int64_t at = 0; at < blocks * DRAW_BLOCK; at += DRAW_BLOCK) {
        const Floats energy = load(out + at);
        const Pair pair = normal_pair(flip(root(magnitude(energy)), (Words)energy),
                                      signed_uniform(next_words(&sampler->second)));
        store(out + at, pair.first);
        store(out + at + RNG_LANES, pair.second);
    }
}

static void draw_blocks(LaneRngs *rngs, Draw draw, float *out, int64_t blocks) {
    for (int lane = 0; lane < RNG_LANES; lane += LANES) {
        Sampler sampler = sampler_load(rngs, lane);
        if (draw == DRAW_NORMAL)
            draw_normal_blocks(&sampler, out + lane, blocks);
        else
            for (int64_t block = 0; block < blocks; block++) {
                Pair pair = draw_pair(&sampler, draw);
                store(out + block * DRAW_BLOCK + lane, pair.first);
                store(out + block * DRAW_BLOCK + RNG_LANES + lane, pair.second);
            }
        sampler_store(&sampler, rngs, lane);
    }
}

void KERNEL(draw)(LaneRngs *rngs, Draw draw, float *out, int64_t n) {
    int64_t rest = n % DRAW_BLOCK;
    draw_blocks(rngs, draw, out, n / DRAW_BLOCK);
    if (rest == 0) return;
    float last[DRAW_BLOCK];
    draw_blocks(rngs, draw, last, 1);
    memcpy(out + n - rest, last, (size_t)rest * sizeof *out);
}
