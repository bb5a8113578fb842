/* The templates of a matched filter: whitened unit vectors along which the rows are measured. */
#ifndef PLANTED_SPIKE_SOLVERS_TEMPLATES_H
#define PLANTED_SPIKE_SOLVERS_TEMPLATES_H

#include "prior/bank.h"

/* How many of the prior's draws serve as templates, and the rank to which they are reduced. The
 * tests are valid for any sizes. Their cost grows with the count times the square of the rank, and
 * bench/spike_constants.py shows their power with more and with fewer. */
enum { PROBED_SIGNALS = 512, PROBE_RANK_MAX = 32 };

/* `count` unit vectors in the span of `rank` directions, which keeps their products cheap. */
typedef struct {
    int64_t rank, count;
    const float *directions;  /* rank x length */
    const float *coordinates; /* count x rank; NULL if the probes are the directions themselves */
} Probes;

/* The bank's first signals, each projected on the leading directions of them all. */
planted_status probes_from_bank(const Job *job, const Bank *bank, Probes *probes);

/* Lays probes out for `probe_rows`. */
typedef struct {
    int64_t length, rank, count;
    const float *directions, *coordinates;
} PackedProbes;

planted_status pack_probes(const Job *job, const Probes *probes, int64_t length,
                           PackedProbes *packed);

/* out (rows x count) gets each row's product with each probe. `scratch` holds rows x rank. */
void probe_rows(const PackedProbes *probes, Strided rows, int64_t row_count, float *scratch,
                float *out);

#endif
