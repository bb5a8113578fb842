/* The templates of a matched filter: whitened unit vectors along which the rows are measured. */
#ifndef PLANTED_SPIKE_SOLVERS_TEMPLATES_H
#define PLANTED_SPIKE_SOLVERS_TEMPLATES_H

#include "prior/bank.h"

/* How many of the prior's draws serve as templates, and the rank to which they are reduced. The
 * tests are valid for any sizes. Their cost grows with the count times the square of the rank, and
 * bench/spike_constants.py shows their power with more and with fewer. */
enum { TEMPLATES_MAX = 512, TEMPLATE_RANK_MAX = 32 };

/* `count` unit vectors in the span of `rank` directions, which keeps their products cheap. */
typedef struct {
    int64_t rank, count;
    const float *directions;  /* rank x length */
    const float *coordinates; /* count x rank; NULL for the directions themselves */
} Templates;

/* The bank's first signals, each projected on the leading directions of them all. */
planted_status templates_from_bank(const Job *job, const Bank *bank, Templates *templates);

/* Lays templates out for `match_rows`. */
typedef struct {
    int64_t length, rank, count;
    const float *directions, *coordinates;
} PackedTemplates;

planted_status pack_templates(const Job *job, const Templates *templates, int64_t length,
                              PackedTemplates *packed);

/* out (rows x count) gets each row's product with each template. `scratch` holds rows x rank. */
void match_rows(const PackedTemplates *templates, Strided rows, int64_t row_count, float *scratch,
                float *out);

#endif
