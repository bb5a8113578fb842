#include "optim/adam.h"

#include <math.h>

void adam_step(Adam *adam, double rate, int threads) {
    const double steps = (double)++adam->steps;
    const float step = (float)(rate * sqrt(1 - pow(0.999, steps)) / (1 - pow(0.9, steps)));
    float *restrict parameters = adam->parameters, *restrict mean = adam->mean,
                    *restrict mean_square = adam->mean_square;
    const float *restrict gradients = adam->gradient;
    const int64_t size = adam->size;
#pragma omp parallel for simd num_threads(threads)
    for (int64_t i = 0; i < size; i++) {
        float gradient =
            gradients[i] + 1e-15f; /* a dead unit's averages would decay into slow denormals */
        mean[i] += 0.1f * (gradient - mean[i]);
        mean_square[i] += 0.001f * (gradient * gradient - mean_square[i]);
        parameters[i] -= step * mean[i] / (sqrtf(mean_square[i]) + 1e-8f);
    }
}
