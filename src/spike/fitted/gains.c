#include "spike/fitted/gains.h"

#include "spike/fitted/remainder.h"

/* Budgets. The grid's variances then lie within a factor of 2 of each other for powers up to 1e7,
 * and a gain that rests on one alone is off by at most 0.09. */
enum { ATOMS = 32, EM_ROUNDS = 30 };

/* The least variance on the grid, in standard errors of a power. Less cannot be told from none. */
static const double least_errors = 0.25;

typedef struct {
    const double *powers;
    int64_t count, stride;
    double freedom;
    double totals[ATOMS]; /* variances of signal plus noise; the first is noise alone */
    double shares[ATOMS];
    double *likelihoods; /* count x ATOMS, relative to each patch's largest */
} Band;

static void set_grid(Band *b) {
    const double least = least_errors * sqrt(2 / b->freedom);
    double most = 1;
    for (int64_t i = 0; i < b->count; i++)
        most = fmax(most, b->powers[i * b->stride]);
    for (int a = 0; a < ATOMS; a++) {
        b->totals[a] = a ? 1 + least * pow(most / least, (a - 1.0) / (ATOMS - 2)) : 1;
        b->shares[a] = a ? 0.5 / (ATOMS - 1) : 0.5;
    }
}

/* Returns the log-likelihood of noise alone, on the same scale. */
static double set_likelihoods(Band *b) {
    double log_totals[ATOMS], of_noise = 0;
    for (int a = 0; a < ATOMS; a++)
        log_totals[a] = log(b->totals[a]);
    for (int64_t i = 0; i < b->count; i++) {
        const double power = b->powers[i * b->stride];
        double *row = b->likelihoods + i * ATOMS;
        for (int a = 0; a < ATOMS; a++)
            row[a] = isnan(power) ? 0 : -b->freedom / 2 * (power / b->totals[a] + log_totals[a]);
        const double best = row[largest_at(row, ATOMS)];
        of_noise += row[0] - best;
        for (int a = 0; a < ATOMS; a++)
            row[a] = exp(fmax(row[a] - best, -100)); /* subnormal numbers would be slow */
    }
    return of_noise;
}

static void fit_shares(Band *b) {
    for (int round = 0; round < EM_ROUNDS; round++) {
        double sums[ATOMS] = {0};
        for (const double *row = b->likelihoods; row < b->likelihoods + b->count * ATOMS;
             row += ATOMS)
            add_scaled(sums, 1 / dot(row, b->shares, ATOMS), row, ATOMS);
        for (int a = 0; a < ATOMS; a++)
            b->shares[a] = fmax(b->shares[a] * sums[a] / (double)b->count, 1e-100);
    }
}

/* Returns the log-likelihood of the fitted law. */
static double set_gains(const Band *b, float *gains) {
    double weighted_gains[ATOMS], of_law = 0;
    for (int a = 0; a < ATOMS; a++)
        weighted_gains[a] = b->shares[a] * (1 - 1 / b->totals[a]);
    for (int64_t i = 0; i < b->count; i++) {
        const double *row = b->likelihoods + i * ATOMS, likelihood = dot(row, b->shares, ATOMS);
        gains[i * b->stride] = (float)fmin(dot(row, weighted_gains, ATOMS) / likelihood, gain_max);
        of_law += log(likelihood);
    }
    return of_law;
}

planted_status learn_gains(const Job *job, const PatchLayout *layout, const double *powers,
                           double freedom, float *gains, double *evidence) {
    const ArenaBlock *mark = job->scratch->newest;
    Band band = {NULL, layout->count, layout->size, freedom,
                 .likelihoods = NEW(job->scratch, double, layout->count *ATOMS)};
    TRY(job_memory(job));
    *evidence = -INFINITY;
    for (int64_t frequency = 0; frequency < layout->size; frequency++) {
        band.powers = powers + frequency;
        set_grid(&band);
        const double of_noise = set_likelihoods(&band);
        fit_shares(&band);
        *evidence = fmax(*evidence, set_gains(&band, gains + frequency) - of_noise);
    }
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}
