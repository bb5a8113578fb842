#include "regression/data/aliasing.h"

#include "base/order.h"
#include "linalg/dense.h"
#include "linalg/vectors.h"
#include "regression/data/gram.h"

/* A column is aliased if earlier ones leave less than this share of its variance. That is a few
 * thousand times a double's precision, which allows for the rounding in x'x and in its factor. */
static const double alias_tolerance = 1e-12;

/* With no more rows than columns, the later columns are always combinations of the earlier. So
 * combinations are sought only with this many rows to spare; the exact margin matters little. */
enum { SPARE_ROWS_MIN = 10 };

/* A column is aliased up to rounding only if earlier ones leave less than this share of its
 * variance, which spares small whole numbers that are exact. What is left must also be within the
 * factor of the rounding's own variance, whose step is only estimated. */
static const double rounded_share_max = 1e-3, rounding_slack = 4;

/* Below this share a column is aliased whatever its digits say, as after sums in single precision.
 * A year's square keeps 1e-7 of its variance beside the year, even over five years. */
static const double rounded_share_min = 1e-8;

/* If more than one column in so many is near to aliased, the columns sample a smooth curve, as a
 * spectrum's do. They are then all kept, for a ridge to deal with. */
enum { COLUMNS_PER_ROUNDED = 3 };

/* The variance that rounding gave a column, in its standard deviations. Some cells end in a zero by
 * chance, and under significant digits small cells have a finer step, so the upper quartile of the
 * cells' last places is taken. */
static double rounding_variance(const Design *design, int64_t column, double scale) {
    enum { CELLS = 64, DECIMALS_MAX = 12 };
    const double float32_error = 1.2e-7;
    const Term *term = design->terms + column;
    double steps[CELLS];
    if (term->level >= 0) return 0;
    for (int i = 0; i < CELLS; i++) {
        const double cell = fabs(term_value(term, design->table_rows[i * design->rows / CELLS]));
        int decimals = 0;
        while (decimals < DECIMALS_MAX &&
               fabs(remainder(cell, pow(10, -decimals))) > float32_error * cell)
            decimals++;
        steps[i] = pow(10, -decimals);
    }
    return square(order_statistic(steps, CELLS, 0.75) / scale) / 12;
}

typedef struct {
    const Design *design;
    const double *gram, *scales;
    double *factor;             /* Cholesky's, in the columns' own order */
    double *slopes, *roundings; /* for each column; NaN where the second is not yet known */
    Alias *aliases;
} Elimination;

/* The variance that rounding leaves in the regression of a column on the earlier ones. A column
 * whose rounding alone would leave far more than is `left` must be exact, as a year is. */
static double left_by_rounding(const Elimination *e, int64_t column, double left) {
    const int64_t width = e->design->width;
    double variance = 0;
    COPY(e->slopes, e->factor + column * width, column);
    e->slopes[column] = 1;
    for (int64_t k = column; k >= 0; k--) {
        if (k < column && e->aliases[k] != ALIAS_NONE) continue;
        if (k < column) {
            e->slopes[k] /= e->factor[k * width + k];
            add_scaled(e->slopes, -e->slopes[k], e->factor + k * width, k);
        }
        if (isnan(e->roundings[k])) e->roundings[k] = rounding_variance(e->design, k, e->scales[k]);
        const double own = square(e->slopes[k]) * e->roundings[k];
        if (k == column || own < rounding_slack * left) variance += own;
    }
    return variance;
}

/* Skips each column whose pivot vanishes, and returns how many others are near to it. */
static int64_t find_combinations(const Elimination *e, bool allows_rounding) {
    const int64_t width = e->design->width;
    int64_t near = 0;
    for (int64_t j = 0; j < width; j++) {
        double *row = ZERO(e->factor + j * width, j);
        for (int64_t k = 0; k < j; k++)
            if (e->aliases[k] == ALIAS_NONE)
                row[k] = (e->gram[j * width + k] - dot(row, e->factor + k * width, k)) /
                         e->factor[k * width + k];
        const double whole = e->gram[j * width + j], pivot = whole - dot(row, row, j);
        row[j] = sqrt(fmax(pivot, 0));
        e->aliases[j] = pivot > alias_tolerance * whole ? ALIAS_NONE : ALIAS_EXACT;
        if (e->aliases[j] == ALIAS_EXACT || pivot > rounded_share_max * whole) continue;
        near++;
        if (allows_rounding &&
            pivot <
                fmax(rounded_share_min, rounding_slack * left_by_rounding(e, j, pivot / whole)) *
                    whole)
            e->aliases[j] = ALIAS_ROUNDED;
    }
    return near;
}

/* Finds the columns that repeat an earlier one, up to sign. Each is first hashed to its product
 * with a fixed irregular vector, and only those with equal hashes are compared in full. */
static void find_copies(const Design *design, const double *scales, double *hashes,
                        Alias *aliases) {
    const double hash_rounding = 1e-6, correlation_rounding = 1e-10;
    const int64_t width = design->width;
    for (int64_t i = 0; i < design->rows; i++)
        add_scaled(hashes, sin((double)(i * i + 1)), design->x + i * width, width);
    for (int64_t j = 0; j < width; j++) {
        aliases[j] = scales[j] > 0 ? ALIAS_NONE : ALIAS_EXACT;
        for (int64_t k = 0; k < j && aliases[j] == ALIAS_NONE; k++) {
            if (aliases[k] != ALIAS_NONE || fabs(fabs(hashes[j]) - fabs(hashes[k])) > hash_rounding)
                continue;
            double along = 0;
            for (int64_t i = 0; i < design->rows; i++)
                along += design->x[i * width + j] * design->x[i * width + k];
            if (fabs(along) >= (1 - correlation_rounding) * (double)design->rows)
                aliases[j] = ALIAS_EXACT;
        }
    }
}

static const float *narrow_tile(void *context, Stripe tile, float *rows) {
    const Design *design = context;
    kernels()->narrow(rows, design->x + tile.first * design->width, NULL, 1,
                      tile.count * design->width);
    return rows;
}

/* Below this many cells, x'x takes too little time for float32 to save any that matters. */
enum { FLOAT32_CELLS_MIN = 1 << 18 };

/* Float32 leaves errors of about 1e-6 in a correlation. They are harmless if every eigenvalue of
 * the correlation matrix is above this, which holds if it has a Cholesky factor after the shift. */
static const double float32_eigenvalue_min = 0.01;

static planted_status find_gram(const Job *job, const Design *design, double *work, double *gram) {
    enum { TILE = 64 };
    const int64_t n = design->rows, p = design->width;
    if (n * p > FLOAT32_CELLS_MIN) {
        TRY(gram_sum(&(Gram){cut_gram_stripes(job, n, p), p, TILE, narrow_tile, (void *)design},
                     "preparing", gram));
        COPY(work, gram, p * p);
        for (int64_t j = 0; j < p; j++)
            work[j * p + j] -= float32_eigenvalue_min * (double)n;
        if (cholesky(work, p)) return PLANTED_OK;
        ZERO(gram, p * p);
    }
    add_gram(design->x, n, p, gram);
    return PLANTED_OK;
}

planted_status find_aliases(const Job *job, const Design *design, const double *scales,
                            Alias *aliases, const double **gram) {
    const int64_t width = design->width;
    const bool is_tall = design->rows > width + SPARE_ROWS_MIN;
    double *products = is_tall ? NEW(job->scratch, double, width *width) : NULL,
           *work = NEW(job->scratch, double, is_tall ? width *width : width);
    TRY(job_memory(job));
    *gram = products;
    if (!products) {
        find_copies(design, scales, work, aliases);
        return PLANTED_OK;
    }
    const Elimination e = {design,
                           products,
                           scales,
                           work,
                           NEW(job->scratch, double, width),
                           NEW(job->scratch, double, width),
                           aliases};
    TRY(job_memory(job));
    TRY(find_gram(job, design, work, products));
    TRY(job_poll(job));
    for (int64_t j = 0; j < width; j++)
        e.roundings[j] = NAN;
    const int64_t near = find_combinations(&e, false);
    if (near > 0 && near <= 1 + width / COLUMNS_PER_ROUNDED) find_combinations(&e, true);
    return PLANTED_OK;
}
