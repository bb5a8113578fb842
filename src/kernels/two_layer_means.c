/* The Gaussian means that give a two-layer student's risk and its limiting ODE. */
#include "kernels/entries.h"
#include "kernels/link_lanes.h"

typedef struct {
    Floats risk, outputs[HIDDEN_MAX], normals[HIDDEN_MAX][LINK_INPUTS_MAX + HIDDEN_MAX],
        noise[HIDDEN_MAX][HIDDEN_MAX];
} Sums;

INLINE void add_gradients(const TwoLayerRule *rule, const TwoLayerStudent *student,
                          const Floats *normals, const Dual *fits, Floats error, Floats weight,
                          Sums *sums) {
    const Floats energy = 4.0f * weight * (error * error + rule->label_noise * rule->label_noise);
    Floats slopes[HIDDEN_MAX];
    for (int j = 0; j < rule->units; j++) {
        slopes[j] = student->outputs[j] * fits[j].slope;
        const Floats twice = 2.0f * weight * error, g = twice * slopes[j];
        sums->outputs[j] += twice * fits[j].value;
        for (int r = 0; r < rule->indices + rule->units; r++)
            sums->normals[j][r] += g * normals[r];
        for (int i = 0; i <= j; i++)
            sums->noise[j][i] += energy * slopes[j] * slopes[i];
    }
}

void KERNEL(two_layer_means)(const TwoLayerRule *rule, const TwoLayerStudent *student,
                             const TwoLayerPoints *points, bool only_risk, TwoLayerMeans *means) {
    const int normal_count = rule->indices + rule->units;
    Sums sums;
    memset(&sums, 0, only_risk ? sizeof sums.risk : sizeof sums);
    for (int64_t at = 0; at < points->count; at += LANES) {
        Floats normals[LINK_INPUTS_MAX + HIDDEN_MAX] = {{0}}, error = -load(points->labels + at);
        Dual fits[HIDDEN_MAX];
        for (int r = 0; r < normal_count; r++)
            normals[r] = load(points->normals + r * points->count + at);
        for (int j = 0; j < rule->units; j++) {
            Floats input = {0};
            for (int r = 0; r <= rule->indices + j; r++)
                input += student->loadings[j][r] * normals[r];
            fits[j] = link_lanes(rule->activation, input, !only_risk);
            error += student->outputs[j] * fits[j].value;
        }
        const Floats weight = load(points->weights + at);
        sums.risk += weight * error * error;
        if (!only_risk) add_gradients(rule, student, normals, fits, error, weight, &sums);
    }
    means->risk = total(sums.risk);
    for (int j = 0; !only_risk && j < rule->units; j++) {
        means->outputs[j] = total(sums.outputs[j]);
        for (int r = 0; r < normal_count; r++)
            means->normals[j][r] = total(sums.normals[j][r]);
        for (int i = 0; i <= j; i++)
            means->noise[j][i] = total(sums.noise[j][i]);
    }
}
