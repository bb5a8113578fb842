#include "regression/data/dependence.h"

/* Repeats in under one row in twenty change an error by under 5%. With few patterns of inputs the
 * table is a designed experiment, whose replicates are independent. */
enum { ROWS_PER_REPEAT = 20, PATTERNS_MIN = 20 };

/* Copies agree in the response too: they leave it less than this share of its variance. Rows that
 * share their inputs by chance leave all of the noise. */
static const double copied_share = 0.1;

/* Rows that agree by chance in half of the columns seldom agree in the rest too. So repeats are no
 * accident if at least this share of such pairs do. */
static const double agreeing_share = 0.8;

/* A serial correlation must be this many standard errors, a one-sided level of 0.0001. Below the
 * second number it changes an error by under 10%. */
static const double serial_errors = 3.7, serial_correlation_min = 0.1;

/* A run lasts so many correlation times, so that about a tenth of its rows are tied to another's.
 * There are always two runs for each fold. */
enum { TIMES_PER_RUN = 10, RUNS_MIN = 10 };

static uint64_t absorb(uint64_t hash, uint64_t bits) {
    const uint64_t golden = 0x9E3779B97F4A7C15;
    return (hash ^ hash >> 32 ^ bits) * golden + 1;
}

/* The cells are dealt in turn to four hashes, whose multiplications overlap. */
static uint64_t hash_cells(const double *row, int64_t first, int64_t width, int64_t step) {
    uint64_t a = 0, b = 0, c = 0, d = 0;
    for (int64_t j = first; j < width; j += step) {
        const double cell = row[j] + 0.0; /* never a negative zero */
        uint64_t bits = 0;
        memcpy(&bits, &cell, sizeof bits);
        const uint64_t next = absorb(a, bits);
        a = b;
        b = c;
        c = d;
        d = next;
    }
    return absorb(absorb(absorb(absorb(absorb(0, a), b), c), d), 0);
}

/* Labels each row by the first that agrees with it in every `step`th column from `first`, and
 * counts the pairs that agree. Two of n unequal rows share a hash with a chance of n^2 / 2^64. */
static planted_status match_rows(const Dataset *dataset, int64_t first, int64_t step,
                                 int32_t *labels, double *pairs) {
    Arena *arena = dataset->job->scratch;
    const ArenaBlock *mark = arena->newest;
    const int64_t n = dataset->response.rows;
    int bits = 1;
    while (INT64_C(1) << bits < 2 * n)
        bits++;
    uint64_t *hashes = NEW(arena, uint64_t, n);
    int32_t *slots = NEW(arena, int32_t, INT64_C(1) << bits), *sizes = NEW(arena, int32_t, n);
    TRY(job_memory(dataset->job));
    *pairs = 0;
#pragma omp parallel for num_threads(threads_for(dataset->job, n * dataset->width))
    for (int64_t i = 0; i < n; i++)
        hashes[i] = hash_cells(dataset->x + i * dataset->width, first, dataset->width, step);
    for (int32_t i = 0; i < n; i++) {
        uint64_t at = hashes[i] >> (64 - bits);
        while (slots[at] && hashes[slots[at] - 1] != hashes[i])
            at = (at + 1) & ((UINT64_C(1) << bits) - 1);
        if (!slots[at]) slots[at] = i + 1;
        labels[i] = slots[at] - 1;
        *pairs += sizes[labels[i]]++;
    }
    arena_rewind(arena, mark);
    return PLANTED_OK;
}

static bool are_copies(const Response *grouped) {
    const int64_t n = grouped->rows;
    const double mean = mean_of(grouped->y, n);
    double within = 0, total = 0;
    for (int64_t i = 0; i < n; i++) {
        within +=
            square(grouped->y[i] - grouped->y[group_member(grouped, group_of(grouped, i), 0)]) / 2;
        total += square(grouped->y[i] - mean);
    }
    return within / (double)(n - group_count(grouped)) < copied_share * total / (double)n;
}

planted_status group_repeats(Dataset *dataset, int64_t *repeats) {
    const int64_t n = dataset->response.rows;
    int32_t *labels = NEW(dataset->job->scratch, int32_t, 2 * n);
    Response grouped = dataset->response;
    double pairs = 0, in_even = INFINITY, in_odd = INFINITY;
    *repeats = 0;
    TRY(job_memory(dataset->job));
    TRY(match_rows(dataset, 0, 1, labels, &pairs));
    if (pairs * ROWS_PER_REPEAT < (double)n) return PLANTED_OK;
    TRY(groups_create(dataset->job, labels, n, n, &grouped.groups));
    if ((n - grouped.groups.count) * ROWS_PER_REPEAT < n ||
        effective_groups(&(Response){.groups = grouped.groups}) < PATTERNS_MIN)
        return PLANTED_OK;
    TRY(match_rows(dataset, 0, 2, labels + n, &in_even));
    TRY(match_rows(dataset, 1, 2, labels + n, &in_odd));
    if (pairs < agreeing_share * fmax(in_even, in_odd) && !are_copies(&grouped)) return PLANTED_OK;
    *repeats = n - grouped.groups.count;
    dataset->response = grouped;
    return PLANTED_OK;
}

/* A table that is sorted by its response has serial residuals, whatever its rows were. */
static bool is_sorted(const double *y, int64_t n) {
    bool rises = true, falls = true;
    for (int64_t i = 1; i < n; i++) {
        rises &= y[i] >= y[i - 1];
        falls &= y[i] <= y[i - 1];
    }
    return rises || falls;
}

double serial_correlation(const Response *response, const double *residuals) {
    const int64_t n = response->rows;
    double products = 0, variance = 0, squares = 0;
    if (is_sorted(response->y, n)) return 0;
    for (int64_t i = 1; i < n; i++) {
        if (group_of(response, i) == group_of(response, i - 1)) continue;
        products += residuals[i] * residuals[i - 1];
        variance += square(residuals[i] * residuals[i - 1]);
        squares += (square(residuals[i]) + square(residuals[i - 1])) / 2;
    }
    const bool is_clear = products > serial_errors * sqrt(variance);
    return is_clear && products > serial_correlation_min * squares ? products / squares : 0;
}

/* A faint but slow drift has a long correlation time too, so there are at most sqrt(rows). */
int64_t runs_for(int64_t rows, double correlation) {
    const double time = (1 + correlation) / (1 - correlation),
                 runs = fmin(sqrt((double)rows), (double)rows / (TIMES_PER_RUN * time));
    return larger(RUNS_MIN, (int64_t)runs);
}

planted_status group_runs(Dataset *dataset, int64_t runs) {
    const int64_t n = dataset->response.rows;
    int32_t *labels = NEW(dataset->job->scratch, int32_t, n);
    TRY(job_memory(dataset->job));
    for (int64_t i = 0; i < n; i++)
        labels[i] = (int32_t)(i * runs / n);
    return groups_create(dataset->job, labels, n, runs, &dataset->response.groups);
}
