/* Adam (Kingma and Ba). */
#ifndef PLANTED_OPTIM_ADAM_H
#define PLANTED_OPTIM_ADAM_H

#include <stdint.h>

typedef struct {
    int64_t size, steps;
    float *parameters, *gradient, *mean, *mean_square;
} Adam;

void adam_step(Adam *adam, double rate, int threads);

#endif
