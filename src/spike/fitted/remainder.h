/* The remainder is the signal that the components leave: too many weak directions to find one by
 * one. It is modelled by a variance for each frequency in each patch, and so removed from white
 * noise by a Wiener filter. Rows differ in where they have detail, so a patch's variances also
 * share a random scale in each row, as in Portilla, Strela, Wainwright and Simoncelli (2003). */
#ifndef PLANTED_SPIKE_FITTED_REMAINDER_H
#define PLANTED_SPIKE_FITTED_REMAINDER_H

#include "spike/fitted/patches.h"

enum { SCALES = 5 };

/* 1/9, 1/3, 1, 3 and 9. They are part of a saved recovery's format. */
double remainder_scale(int scale);

/* A gain of 1 would stand for an infinite variance. Float32 holds this one's distance to 1%. */
static const double gain_max = 1 - 1e-5;

/* What is learned, and saved. */
typedef struct {
    float *gains;         /* Wiener's, for each coefficient; NULL if there is no remainder */
    float shares[SCALES]; /* the chance of each scale */
} Remainder;

/* The tables that apply it. */
typedef struct {
    Patches patches;
    const Remainder *remainder;
    float *precisions;   /* of each coefficient of white noise; 0 for one without cells */
    float *scaled_gains; /* patches x scales x coefficients */
    double *log_norms;   /* of each patch's density at each scale, relative to noise alone */
} RemainderFilter;

planted_status filter_create(Arena *arena, const Shape *shape, const float *active,
                             const Remainder *remainder, RemainderFilter *filter,
                             planted_error *error);

/* Call it whenever the remainder has new gains. */
void filter_refresh(RemainderFilter *filter);

static inline int64_t filter_work_size(const RemainderFilter *filter) {
    return 2 * filter->patches.total;
}

/* Multiplies a whitened row by the precision of the remainder plus noise, at the scale 1. */
void filter_leave_noise(const RemainderFilter *filter, float *row, float *work);

/* Replaces a whitened row, whose noise has this variance, by its remainder's posterior mean. */
void filter_keep_remainder(const RemainderFilter *filter, double level, float *row, float *work);

/* Each scale's likelihood for one patch, up to a common factor. `coefficients` are the row's. */
void scale_likelihoods(const RemainderFilter *filter, int64_t patch, const float *coefficients,
                       double level, float *likelihoods);

#endif
