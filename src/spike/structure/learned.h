/* A denoiser that learns its prior from the signal itself: f = W y + standard normal noise. It fits
 * each family of priors, and blends their estimates by Stein's unbiased estimate of the risk. */
#ifndef PLANTED_SPIKE_STRUCTURE_LEARNED_H
#define PLANTED_SPIKE_STRUCTURE_LEARNED_H

#include "spike/structure/families.h"

/* One thread's denoiser. */
typedef struct {
    const Families *families;
    FamilyFit fits[FITS_MAX];
    float *work;
} Learned;

/* The structures that a user's choice stands for. */
static inline Structures structures_named(Structure choice) {
    return choice == STRUCTURE_AUTO
               ? STRUCTURE_BIT(STRUCTURE_COUNT) - 1 - STRUCTURE_BIT(STRUCTURE_AUTO)
               : STRUCTURE_BIT(choice);
}

planted_status learned_create(const Job *job, const Families *families, Learned *learned);

typedef struct {
    FamilyFit blend; /* its structure is the one with the least risk */
    double risk;     /* an estimate of the whitened squared error, handicaps included */
    Structures
        contenders; /* those whose risk was near enough to the best to be worth another try */
} LearnedPosterior;

planted_status learned_posterior_create(const Job *job, int64_t length,
                                        LearnedPosterior *posterior);

/* Tries the available ones of the wanted structures, of which there must be one. If none has the
 * least risk under a whitener that is not diagonal, only the blend's `white` is valid. */
void learned_denoise(Learned *learned, Structures wanted, const float *f,
                     LearnedPosterior *posterior);

#endif
