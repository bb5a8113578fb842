/* A mixture of low-rank Gaussians over signals of about unit norm. */
#ifndef PLANTED_PRIOR_MIXTURE_H
#define PLANTED_PRIOR_MIXTURE_H

#include "base/arena.h"
#include "linalg/whitener.h"
#include "random/rng.h"

enum { CLUSTERS_MAX = 1024, RANK_MAX = 256 };

/* Cluster j has variance variances[j][l] along factors[j][l], and remainders[j] in every direction
 * across them. A cluster's factors are orthonormal, or zero with the remainder's variance. */
typedef struct {
    int64_t clusters, rank, length;
    float *weights, *means, *factors, *variances, *remainders;
} Mixture;

/* Allocates the arrays for the sizes in `mixture`. */
planted_status mixture_allocate(Mixture *mixture, Arena *arena, planted_error *error);

static inline Rows mixture_factors(const Mixture *m, int64_t cluster) {
    return (Rows){m->factors + cluster * m->rank * m->length, m->rank, m->length, m->length};
}

void mixture_draw(const Mixture *mixture, RngKey key, int64_t count, float *signals);

/* The mixture of the whitened signals, each cluster brought back to unit energy. The remainder is
 * no longer isotropic, and an isotropic one of the same energy stands in for it. */
planted_status mixture_whiten(const Mixture *mixture, const Whitener *whitener, Mixture *out,
                              Arena *arena, planted_error *error);

/* Splits each cluster into a narrow and a wide one. */
planted_status mixture_lengthen_tails(const Mixture *mixture, Mixture *out, Arena *arena,
                                      planted_error *error);

#endif
