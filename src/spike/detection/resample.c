#include "spike/detection/resample.h"

#include "linalg/vectors.h"
#include "random/rng.h"

/* Rearrangements that sum the same units in another order must tie. Float32 sums of a few hundred
 * terms differ by less than this share, and counting a near miss as a tie only raises a p-value. */
static const double tie_tolerance = 1e-4;

planted_status units_create(const Job *job, Units *u) {
    u->features = NEW(job->scratch, double, u->units * u->versions * u->width);
    u->sizes = NEW(job->scratch, double, u->units);
    return job_memory(job);
}

/* The units that have rows, in floats, scaled so that a rearranged sum has mean 0 and variance
 * 1. */
typedef struct {
    Rows rows;
    int64_t units, data_units;
} Standard;

static void center_features(const Units *u, int64_t units, float *rows, double *scratch) {
    const int64_t width = u->width, group = u->rearrangement == PERMUTE_SETS ? units : u->versions;
    for (float *first = rows; first < rows + units * u->versions * width; first += group * width) {
        ZERO(scratch, width);
        for (int64_t i = 0; i < group; i++)
            for (int64_t j = 0; j < width; j++)
                scratch[j] += first[i * width + j];
        for (int64_t i = 0; i < group; i++)
            for (int64_t j = 0; j < width; j++)
                first[i * width + j] -= (float)(scratch[j] / (double)group);
    }
}

static planted_status standardise(const Job *job, const Units *u, Standard *standard) {
    const int64_t width = u->width, block = u->versions * width;
    float *rows = NEW(job->scratch, float, u->units *block),
          *scales = NEW(job->scratch, float, width);
    double *sums = NEW(job->scratch, double, width);
    TRY(job_memory(job));
    int64_t units = 0, data_units = 0;
    for (int64_t i = 0; i < u->units; i++) {
        if (u->sizes[i] == 0) continue;
        kernels()->narrow(rows + units++ * block, u->features + i * block, NULL,
                          u->rearrangement == PERMUTE_SETS ? 1 / u->sizes[i] : 1, block);
        data_units += i < u->data_units;
    }
    *standard = (Standard){{rows, units * u->versions, width, width}, units, data_units};
    if (u->rearrangement != FLIP_SIGNS && units) center_features(u, units, rows, sums);
    const double share =
        u->rearrangement == PERMUTE_SETS
            ? (double)(data_units * (units - data_units)) / fmax(1, (double)(units * (units - 1)))
            : 1 / (double)u->versions;
    ZERO(sums, width);
    for (int64_t i = 0; i < standard->rows.count; i++)
        for (int64_t j = 0; j < width; j++)
            sums[j] += square(rows[i * width + j]);
    for (int64_t j = 0; j < width; j++)
        scales[j] = share * sums[j] > 1e-60 ? (float)(1 / sqrt(share * sums[j])) : 0;
    for (float *row = rows; row < rows + units * block; row += width)
        times_f32(row, row, scales, width);
    return PLANTED_OK;
}

/* Without an RNG, the arrangement is the observed one. Returns how many rows to add. */
static int64_t arrange(const Units *u, const Standard *s, Rng *rng, int32_t *picks, float *signs) {
    for (int64_t i = 0; i < s->units; i++) {
        picks[i] = (int32_t)(i * u->versions);
        signs[i] = 1;
        if (rng && u->rearrangement == PICK_VERSIONS)
            picks[i] += (int32_t)rng_below(rng, u->versions);
        if (rng && u->rearrangement == FLIP_SIGNS && rng_bits(rng) >> 63) signs[i] = -1;
    }
    if (u->rearrangement != PERMUTE_SETS) return s->units;
    for (int64_t i = 0; rng && i < s->data_units; i++) {
        const int64_t other = i + rng_below(rng, s->units - i);
        const int32_t held = picks[other];
        picks[other] = picks[i];
        picks[i] = held;
    }
    return s->data_units;
}

static double log_arrangements(const Units *u, const Standard *s) {
    double sum = 0;
    for (int64_t i = 0; i < s->data_units; i++)
        sum += log((double)(s->units - i) / (double)(i + 1));
    return u->rearrangement == PERMUTE_SETS ? sum
           : u->rearrangement == FLIP_SIGNS ? (double)(s->units - 1) * M_LN2
                                            : (double)s->units * log((double)u->versions);
}

planted_status resample(const Job *job, const Units *u, Replicates *replicates) {
    float *scores = NEW(job->scratch, float, (REPLICATES + 1) * u->width);
    const ArenaBlock *mark = job->scratch->newest;
    int32_t *picks = NEW(job->scratch, int32_t, u->units);
    float *signs = NEW(job->scratch, float, u->units);
    Standard standard;
    TRY(standardise(job, u, &standard));
    Rng rng = rng_open((RngKey){job->seed, PURPOSE_NULL, 1});
    for (int r = 0; r <= REPLICATES; r++) {
        Rows rows = standard.rows;
        rows.count = arrange(u, &standard, r ? &rng : NULL, picks, signs);
        kernels()->add_rows(&rows, picks, signs, scores + r * u->width);
    }
    *replicates = (Replicates){u->width, scores, exp(-log_arrangements(u, &standard))};
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}

double replicated_p_value(const Replicates *replicates, int64_t first, int64_t count,
                          Statistic *statistic) {
    const double observed = statistic(replicates->scores + first, count),
                 reached = observed - tie_tolerance * (1 + fabs(observed));
    int as_large = 1;
    for (int r = 1; r <= REPLICATES; r++)
        as_large +=
            !(statistic(replicates->scores + r * replicates->width + first, count) < reached);
    return as_large / (REPLICATES + 1.0);
}

double any_is_high(float *z, int64_t count) {
    float largest = 0, sum = 0;
    kernels()->activate((Function){.kind = FUNCTION_RELU}, z, z, count);
#pragma omp simd reduction(max : largest)
    for (int64_t j = 0; j < count; j++)
        largest = z[j] > largest ? z[j] : largest;
    for (int64_t j = 0; j < count; j++)
        z[j] = (z[j] - largest) * (z[j] + largest) / 2;
    kernels()->activate((Function){.kind = FUNCTION_EXP}, z, z, count);
#pragma omp simd reduction(+ : sum)
    for (int64_t j = 0; j < count; j++)
        sum += z[j];
    return square(largest) / 2 + logf(sum);
}

double any_is_far(float *z, int64_t count) {
    kernels()->activate((Function){.kind = FUNCTION_ABS}, z, z, count);
    return any_is_high(z, count);
}

double sum_of_scores(float *z, int64_t count) {
    double sum = 0;
    for (int64_t j = 0; j < count; j++)
        sum += z[j];
    return sum;
}

double sum_of_squares(float *z, int64_t count) {
    return dot_f32(z, z, count);
}
