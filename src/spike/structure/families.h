/* The families of priors that can be learned from one noisy signal, f = W y + standard normal
 * noise, where W is a whitener. Each gives an estimate of y, and the degrees of freedom it took.
 *
 *   none       W y has independent normal entries, as PCA assumes
 *   smooth     y is a Gaussian process, with a learned spectrum
 *   peaked     y has few large wavelet coefficients
 *   periodic   y has few large cosine coefficients
 *   sparse     y has independent entries, of a symmetric law with a peak at zero
 *   nonneg     the same, of any law on one side of zero
 *   clustered  the same, of any law */
#ifndef PLANTED_SPIKE_STRUCTURE_FAMILIES_H
#define PLANTED_SPIKE_STRUCTURE_FAMILIES_H

#include "spike/choices.h"
#include "spike/structure/frame.h"
#include "spike/structure/smooth.h"
#include "spike/structure/wavelets.h"

/* A set of structures, with a bit for each. */
typedef unsigned Structures;
#define STRUCTURE_BIT(structure) (1u << (structure))

/* The tables of the families, for one shape and whitener. Threads may share them. */
typedef struct {
    Structures available;
    const Whitener *whitener;
    int64_t length, work_size;
    double live; /* coordinates that carry information */
    Frame entries, cosines;
    const Frequency *frequencies;
    const SmoothPrior *smooth;
    const MeansModel *laws[LAW_COUNT];
    const Wavelets *wavelets[WAVELET_COUNT];
} Families;

/* Of the structures wanted, those that the shape allows. `most_score` bounds |f|^2. */
planted_status families_create(const Job *job, const Shape *shape, const Whitener *whitener,
                               Structures wanted, double most_score, Families *all);

typedef struct {
    Structure structure;
    float *signal, *variances; /* the posterior of y */
    float *white;              /* W times the signal */
    double freedom;            /* the divergence of `white` with respect to f, for a fixed prior */
    double parameters;         /* about the degrees of freedom that fitting the prior adds */
} FamilyFit;

/* One for each structure but auto, and a second for peaked. */
enum { FITS_MAX = STRUCTURE_COUNT };

/* Fits the wanted families, in the storage that `fits` point at, and returns the count of fits.
 * Under a whitener that is not diagonal, none gives only `white`. */
int fit_families(const Families *all, Structures wanted, const float *f, FamilyFit *fits,
                 float *work);

#endif
