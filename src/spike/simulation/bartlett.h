/* The covariance of many Wishart samples, drawn without the samples, by Bartlett's
 * decomposition. */
#ifndef PLANTED_SPIKE_SIMULATION_BARTLETT_H
#define PLANTED_SPIKE_SIMULATION_BARTLETT_H

#include "base/arena.h"

typedef struct {
    int64_t length, freedom; /* at least `length` degrees of freedom */
    float *factor;           /* length x length; the covariance is factor' factor */
} Covariance;

planted_status covariance_draw(Covariance *covariance, const double *spike, double noise,
                               uint64_t seed, Arena *arena, planted_error *error);
/* A `planted_operator`. */
int covariance_apply(void *covariance, const float *in, int64_t count, float *out);

#endif
