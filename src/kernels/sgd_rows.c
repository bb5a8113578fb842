/* SGD on given samples, with one start in each lane. */
#include "kernels/entries.h"
#include "kernels/sgd_step.h"

static void step_lanes(SgdStarts *starts, int lane, const float *x, int64_t dim, SgdRowPlan plan) {
    float *theta = starts->iterates + lane;
    Floats index = {0}, energy = {0};
    float sample_energy = 0;
    for (int64_t i = 0; i < dim; i++) {
        Floats entry = load(theta + i * RNG_LANES);
        index += entry * x[i];
        energy += entry * entry;
        sample_energy += x[i] * x[i];
    }
    Floats inverse_norm = 1.0f / root(energy), a = index * inverse_norm;
    Dual fit = link_lanes(starts->link, a, true);
    Floats miss = fit.value - plan.label, c = 2 * plan.step * miss * fit.slope;

    /* A sample on which the link is undefined counts as a large miss, and moves nothing. */
    Floats loss = load(starts->loss + lane), squared = minimum(miss * miss, splat(1e30f));
    store(starts->loss + lane, loss + plan.loss_weight * (squared - loss));
    c = clipped(only(magnitude(c) < INFINITY, c), a, splat(sample_energy), starts->clip);

    Floats keep = (1.0f + c * a) * inverse_norm;
    for (int64_t i = 0; i < dim; i++)
        store(theta + i * RNG_LANES, keep * load(theta + i * RNG_LANES) - c * x[i]);
}

void KERNEL(sgd_rows)(SgdStarts *starts, const Rows *inputs, const SgdRowPlan *plans) {
    for (int64_t row = 0; row < inputs->count; row++)
        for (int lane = 0; lane < RNG_LANES; lane += LANES)
            step_lanes(starts, lane, inputs->data + row * inputs->stride, inputs->width,
                       plans[row]);
}
