#include "optim/adam.h"

#include <math.h>

/* Kingma and Ba's defaults. */
static const double beta1 = 0.9, beta2 = 0.999;
static const float epsilon = 1e-8f;

/* Added to each gradient. Without it, a dead unit's averages decay into denormals, which are slow.
 */
static const float denormal_guard = 1e-15f;

void adam_step(Adam *adam, double rate, int threads) {
    const double steps = (double)++adam->steps;
    const float step = (float)(rate * sqrt(1 - pow(beta2, steps)) / (1 - pow(beta1, steps)));
    float *restrict parameters = adam->parameters, *restrict mean = adam->mean,
                    *restrict mean_square = adam->mean_square;
    const float *restrict gradients = adam->gradient;
    const int64_t size = adam->size;
#pragma omp parallel for simd num_threads(threads)
    for (int64_t i = 0; i < size; i++) {
        float gradient = gradients[i] + denormal_guard;
        mean[i] += (float)(1 - beta1) * (gradient - mean[i]);
        mean_square[i] += (float)(1 - beta2) * (gradient * gradient - mean_square[i]);
        parameters[i] -= step * mean[i] / (sqrtf(mean_square[i]) + epsilon);
    }
}
