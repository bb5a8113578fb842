/* The Gaussian means that give a two-layer student's risk and its limiting ODE. */
#include "kernels/entries.h"
#include "kernels/link_lanes.h"

typedef struct {
    Floats risk, output, normals[LINK_INPUTS_MAX + HIDDEN_MAX], noise[HIDDEN_MAX];
} Sums;

INLINE void add_gradients(const TwoLayerRule *rule, const TwoLayerStudent *student,
                          const Floats *normals, const Dual *fits, Floats error, Floats weight,
                          Sums *sums) {
    const Floats slope = 2.0f * weight * student->outputs[0] * fits[0].slope, g = slope * error,
                 energy = 2.0f * slope * (error * error + rule->label_noise * rule->label_noise);
    sums->output += 2.0f * weight * error * fits[0].value;
    for (int r = 0; r < rule->indices + rule->units; r++)
        sums->normals[r] += g * normals[r];
    for (int j = 0; j < rule->units; j++)
        sums->noise[j] += energy * student->outputs[j] * fits[j].slope;
}

void KERNEL(two_layer_means)(const TwoLayerRule *rule, const TwoLayerStudent *student,
                             const TwoLayerPoints *points, bool only_risk, TwoLayerMeans *means) {
    const int normal_count = rule->indices + rule->units;
    Sums sums;
    memset(&sums, 0, sizeof sums);
    Floats normals[LINK_INPUTS_MAX + HIDDEN_MAX] = {{0}};
    Dual fits[HIDDEN_MAX] = {{{0}, {0}}};
    for (int64_t at = 0; at < points->count; at += LANES) {
        Floats error = -load(points->labels + at);
        for (int r = 0; r < normal_count; r++)
            normals[r] = load(points->normals + r * points->count + at);
        for (int j = 0; j < rule->units; j++) {
            Floats input = {0};
            for (int r = 0; r < normal_count; r++)
                input += student->loadings[j][r] * normals[r];
            fits[j] = interpret(rule->activation, &input, !only_risk);
            error += student->outputs[j] * fits[j].value;
        }
        const Floats weight = load(points->weights + at);
        sums.risk += weight * error * error;
        if (!only_risk) add_gradients(rule, student, normals, fits, error, weight, &sums);
    }
    means->risk = total(sums.risk);
    means->output = total(sums.output);
    for (int r = 0; r < normal_count; r++)
        means->normals[r] = total(sums.normals[r]);
    for (int j = 0; j < rule->units; j++)
        means->noise[j] = total(sums.noise[j]);
}
