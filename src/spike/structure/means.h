/* The normal means problem, by empirical Bayes: each of many numbers is an independent mean plus
 * standard normal noise. The means' law is a mixture of fixed normals, whose weights are fitted by
 * maximum likelihood, as in Stephens (2017) and in the EB-PCA of Zhong, Su and Fan (2022). */
#ifndef PLANTED_SPIKE_STRUCTURE_MEANS_H
#define PLANTED_SPIKE_STRUCTURE_MEANS_H

#include "base/arena.h"

typedef enum {
    LAW_UNIMODAL, /* symmetric, with its one peak at zero */
    LAW_SPARSE,   /* the same, plus any symmetric law that stands clear of the noise */
    LAW_NONNEG,
    LAW_ANY,
    LAW_COUNT
} MeansLaw;

/* The tables for one kind of law. Threads may share them. */
typedef struct MeansModel MeansModel;

/* NULL if memory runs out. */
MeansModel *means_model_create(Arena *arena, MeansLaw law);

/* Replaces the numbers by their posterior means. `variances` become the posterior's, which are also
 * the means' slopes, and their sum is returned. If the numbers are a redundant transform, each
 * counts for only `weight` of an observation. */
double shrink_means(const MeansModel *model, float *numbers, int64_t count, double weight,
                    float *variances);

#endif
