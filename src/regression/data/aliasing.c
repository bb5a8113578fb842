#include "regression/data/aliasing.h"

#include "linalg/dense.h"
#include "linalg/vectors.h"

/* A column is aliased if earlier ones leave less than this share of its variance. That is a few
 * thousand times a double's precision, which allows for the rounding in x'x and in its factor. */
static const double alias_tolerance = 1e-12;

/* With no more rows than columns, the later columns are always combinations of the earlier. So
 * combinations are sought only with this many rows to spare; the exact margin matters little. */
enum { SPARE_ROWS_MIN = 10 };

/* Cholesky's method in the columns' own order, skipping each column whose pivot vanishes. */
static void find_combinations(const double *gram, int64_t width, double *factor, bool *kept) {
    for (int64_t j = 0; j < width; j++) {
        double *row = factor + j * width;
        ZERO(row, j);
        for (int64_t k = 0; k < j; k++)
            if (kept[k])
                row[k] =
                    (gram[j * width + k] - dot(row, factor + k * width, k)) / factor[k * width + k];
        const double pivot = gram[j * width + j] - dot(row, row, j);
        kept[j] = pivot > alias_tolerance * gram[j * width + j];
        row[j] = sqrt(fmax(pivot, 0));
    }
}

/* Finds the columns that repeat an earlier one, up to sign. Each is first hashed to its product
 * with a fixed irregular vector, and only those with equal hashes are compared in full. */
static void find_copies(const Design *design, const double *scales, double *hashes, bool *kept) {
    const double hash_rounding = 1e-6, correlation_rounding = 1e-10;
    const int64_t width = design->width;
    for (int64_t i = 0; i < design->rows; i++)
        add_scaled(hashes, sin((double)(i * i + 1)), design->x + i * width, width);
    for (int64_t j = 0; j < width; j++) {
        kept[j] = scales[j] > 0;
        for (int64_t k = 0; k < j && kept[j]; k++) {
            if (!kept[k] || fabs(fabs(hashes[j]) - fabs(hashes[k])) > hash_rounding) continue;
            double along = 0;
            for (int64_t i = 0; i < design->rows; i++)
                along += design->x[i * width + j] * design->x[i * width + k];
            kept[j] = fabs(along) < (1 - correlation_rounding) * (double)design->rows;
        }
    }
}

static planted_status gram_in_float32(const Job *job, const Design *design, double *gram) {
    enum { TILE = 64, FLOAT_ROWS = 1024 /* summed in float32 before they join the doubles */ };
    const int64_t n = design->rows, p = design->width;
    float *tile = NEW(job->scratch, float, TILE *p), *sums = NEW(job->scratch, float, p *p);
    TRY(job_memory(job));
    for (int64_t first = 0; first < n; first += TILE) {
        const int64_t count = smaller(TILE, n - first);
        kernels()->narrow(tile, design->x + first * p, NULL, 1, count * p);
        multiply((Product){p, p, count, transposed(tile, p), by_rows(tile, p), .out = sums,
                           .out_stride = p, .accumulate = first % FLOAT_ROWS > 0, .lower = true},
                 1);
        if ((first + count) % FLOAT_ROWS > 0 && first + count < n) continue;
        for (int64_t i = 0; i < p * p; i++)
            gram[i] += sums[i];
        TRY(job_progress(job, "preparing", (double)first / (double)n));
    }
    mirror_lower(gram, p);
    return PLANTED_OK;
}

/* Below this many cells, x'x takes too little time for float32 to save any that matters. */
enum { FLOAT32_CELLS_MIN = 1 << 18 };

/* Float32 leaves errors of about 1e-6 in a correlation. They are harmless if every eigenvalue of
 * the correlation matrix is above this, which holds if it has a Cholesky factor after the shift. */
static const double float32_eigenvalue_min = 0.01;

static planted_status find_gram(const Job *job, const Design *design, double *work, double *gram) {
    const int64_t n = design->rows, p = design->width;
    if (n * p > FLOAT32_CELLS_MIN) {
        TRY(gram_in_float32(job, design, gram));
        COPY(work, gram, p * p);
        for (int64_t j = 0; j < p; j++)
            work[j * p + j] -= float32_eigenvalue_min * (double)n;
        if (cholesky(work, p)) return PLANTED_OK;
        ZERO(gram, p * p);
    }
    add_gram(design->x, n, p, gram);
    return PLANTED_OK;
}

planted_status find_unaliased(const Job *job, const Design *design, const double *scales,
                              bool *kept, const double **gram) {
    const int64_t width = design->width;
    const bool is_tall = design->rows > width + SPARE_ROWS_MIN;
    double *products = is_tall ? NEW(job->scratch, double, width *width) : NULL,
           *work = NEW(job->scratch, double, is_tall ? width *width : width);
    TRY(job_memory(job));
    *gram = products;
    if (!products) {
        find_copies(design, scales, work, kept);
        return PLANTED_OK;
    }
    TRY(find_gram(job, design, work, products));
    find_combinations(products, width, work, kept);
    return PLANTED_OK;
}
