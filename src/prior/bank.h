/* A bank of random unit signals from a prior, which stands in for integrals over it. */
#ifndef PLANTED_PRIOR_BANK_H
#define PLANTED_PRIOR_BANK_H

#include "base/job.h"
#include "prior/prior.h"

typedef struct {
    const planted_prior *prior;
    const Whitener *whitener; /* that every signal has been through; may be NULL */
    int64_t count, length, live; /* `live` coordinates carry information */
    float *latents;              /* NULL for a mixture */
    float *units;
    float *mean; /* of unit norm */
} Bank;

/* Long signals get fewer than `wanted`, to bound the memory. */
planted_status bank_draw(const Job *job, const planted_prior *prior, const Whitener *whitener,
                         int64_t wanted, Bank *bank);

static inline Rows bank_rows(const Bank *bank, int64_t most) {
    return (Rows){bank->units, smaller(most, bank->count), bank->length, bank->length};
}

#endif
