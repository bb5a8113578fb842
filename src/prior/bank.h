/* A bank of random unit signals from a prior, which stands in for integrals over it. */
#ifndef PLANTED_PRIOR_BANK_H
#define PLANTED_PRIOR_BANK_H

#include "base/job.h"
#include "prior/prior.h"

typedef struct {
    const planted_prior *prior;
    const Whitener *whitener;    /* that every signal has been through; may be NULL */
    int64_t count, length, live; /* `live` coordinates carry information */
    float *latents;              /* NULL for a mixture */
    float *units;
    float *mean;        /* of unit norm */
    double misfit_gain; /* of white noise under the whitener, relative to that of the signals */
} Bank;

/* Long signals get fewer than `wanted`, to bound the memory. */
planted_status bank_draw(const Job *job, const planted_prior *prior, const Whitener *whitener,
                         int64_t wanted, Bank *bank);

/* What a misfit becomes under the bank's whitener. It is rougher than the signals, so a whitener
 * that undoes a correlation magnifies it. */
static inline double whitened_misfit(const Bank *bank, double misfit) {
    if (bank->misfit_gain == 1) return misfit;
    return misfit * bank->misfit_gain / (misfit * bank->misfit_gain + 1 - misfit);
}

static inline Rows bank_rows(const Bank *bank, int64_t most) {
    return (Rows){bank->units, smaller(most, bank->count), bank->length, bank->length};
}

#endif
