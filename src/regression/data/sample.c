#include "regression/data/sample.h"

#include "linalg/dense.h"
#include "linalg/vectors.h"
#include "random/rng.h"

enum { TILE = 256 };

/* An eigenvalue's error is a small multiple of 1e-16 of the largest, so one below this share of the
 * largest has under three good digits, and its component is dropped. */
static const double rank_tolerance = 1e-13;

/* Keeps whitening finite when every column is zero in the subset's rows. */
static const double variance_min = 1e-30;

/* Whitening magnifies rounding by the square root of the ratio of the extreme variances. Down to
 * this ratio that is at most 32 times, which leaves float32 five good digits. */
static const double float32_variance_ratio = 1e-3;

static const double *tile_of(const Dataset *dataset, const Subset *subset, int64_t first,
                             int64_t count, double *tile) {
    if (!subset->rows && !subset->columns) return dataset->x + first * dataset->width;
    for (int64_t i = 0; i < count; i++) {
        const double *row = dataset->x + subset_row(subset, first + i) * dataset->width;
        for (int64_t j = 0; j < subset->column_count; j++)
            tile[i * subset->column_count + j] = row[subset_column(subset, j)];
    }
    return tile;
}

/* The sign that LAPACK gives an eigenvector depends on rounding, and the random starts would
 * inherit it. So each axis is turned to have a positive product with a fixed, irregular vector. */
static void orient_axis(double *axis, int64_t width) {
    double product = 0;
    for (int64_t j = 0; j < width; j++)
        product += axis[j] * sqrt((double)j + 2);
    rescale(axis, product < 0 ? -1 : 1, width);
}

/* The principal axes, from x'x, or with more columns than rows from the smaller x x'. */
static planted_status find_axes(const Dataset *dataset, double *tile, Sample *s) {
    Arena *arena = dataset->job->scratch;
    const int64_t n = s->subset.row_count, p = s->subset.column_count, size = smaller(n, p);
    double *gram = NEW(arena, double, size *size), *values = NEW(arena, double, size);
    double *axes = p > n ? NEW(arena, double, n *p) : gram;
    TRY(job_memory(dataset->job));
    const double *all = p > n ? tile_of(dataset, &s->subset, 0, n, tile) : NULL;
    if (all)
        matrix_product(n, n, p, 1, all, AS_IS, all, TRANSPOSED, 0, gram);
    else if (dataset->gram && !s->subset.rows && !s->subset.columns)
        COPY(gram, dataset->gram, p * p);
    else
        for (int64_t first = 0; first < n; first += TILE)
            add_gram(tile_of(dataset, &s->subset, first, smaller(TILE, n - first), tile),
                     smaller(TILE, n - first), p, gram);
    TRY(symmetric_eigen(gram, size, values, dataset->job->error));
    s->rank = 1;
    while (s->rank < size && values[s->rank] > rank_tolerance * values[0])
        s->rank++;
    if (all) matrix_product(s->rank, p, n, 1, gram, AS_IS, all, AS_IS, 0, axes);
    for (int64_t k = 0; k < s->rank; k++) {
        orient_axis(axes + k * p, p);
        normalise(axes + k * p, p);
        values[k] = fmax(values[k] / (double)n, variance_min);
    }
    s->axes = axes;
    s->variances = values;
    return PLANTED_OK;
}

static planted_status find_components(const Dataset *dataset, double *tile, Sample *s) {
    Arena *arena = dataset->job->scratch;
    const int64_t n = s->subset.row_count, p = s->subset.column_count, r = s->rank,
                  height = smaller(n, TILE);
    const bool fits_float32 = s->variances[r - 1] > float32_variance_ratio * s->variances[0];
    float *z = NEW(arena, float, n *r), *narrowed = NEW(arena, float, larger(height, r) * p);
    double *whitener = CLONE(arena, double, s->axes, r *p),
           *components = NEW(arena, double, height *r);
    TRY(job_memory(dataset->job));
    for (int64_t k = 0; k < r; k++)
        rescale(whitener + k * p, 1 / sqrt(s->variances[k]), p);
    narrow(narrowed, whitener, r * p);
    const float *packed = pack_matrix(arena, transposed(narrowed, p), p, r);
    TRY(job_memory(dataset->job));
    for (int64_t first = 0; first < n; first += TILE) {
        const int64_t count = smaller(TILE, n - first);
        const double *rows = tile_of(dataset, &s->subset, first, count, tile);
        if (fits_float32) {
            kernels()->narrow(narrowed, rows, NULL, 1, count * p);
            multiply((Product){count, r, p, by_rows(narrowed, p), .packed = packed,
                               .out = z + first * r, .out_stride = r},
                     1);
        } else {
            matrix_product(count, r, p, 1, rows, AS_IS, whitener, TRANSPOSED, 0, components);
            narrow(z + first * r, components, count * r);
        }
        TRY(job_progress(dataset->job, "whitening", (double)first / (double)n));
    }
    s->z = z;
    return PLANTED_OK;
}

planted_status sample_whiten(const Dataset *dataset, Subset subset, Sample *s) {
    Arena *arena = dataset->job->scratch;
    const int64_t n = subset.row_count, p = subset.column_count;
    double *y = NEW(arena, double, n),
           *tile = NEW(arena, double, (p > n ? n : smaller(n, TILE)) * p);
    TRY(job_memory(dataset->job));
    for (int64_t i = 0; i < n; i++)
        y[i] = dataset->y[subset_row(&subset, i)];
    *s = (Sample){.job = dataset->job, .subset = subset, .response = {y, n, dataset->family}};
    TRY(find_axes(dataset, tile, s));
    return find_components(dataset, tile, s);
}

planted_status sample_draw(const Sample *s, int64_t count, int64_t rank, Sample *drawn) {
    *drawn = *s;
    if (count == s->response.rows && rank == s->rank) return PLANTED_OK;
    float *z = NEW(s->job->scratch, float, count *rank);
    double *y = NEW(s->job->scratch, double, count);
    TRY(job_memory(s->job));
    /* Selection sampling (Knuth's Algorithm S), which keeps the rows in order. */
    Rng rng = rng_open((RngKey){s->job->seed, PURPOSE_SHUFFLE, (uint64_t)count});
    for (int64_t i = 0, taken = 0; taken < count; i++) {
        if (rng_below(&rng, s->response.rows - i) >= count - taken) continue;
        COPY(z + taken * rank, s->z + i * s->rank, rank);
        y[taken++] = s->response.y[i];
    }
    drawn->z = z;
    drawn->rank = rank;
    drawn->response = (Response){y, count, s->response.family};
    return PLANTED_OK;
}

void sample_moment(const Sample *s, const double *weights, double shift, double *out) {
    enum { SPAN = 512 };
    ZERO(out, s->rank);
    for (int64_t first = 0; first < s->response.rows; first += TILE) {
        const int64_t count = smaller(TILE, s->response.rows - first);
        float shares[TILE], sums[SPAN];
        for (int64_t i = 0; i < count; i++)
            shares[i] = (float)(weights[first + i] - shift);
        for (int64_t left = 0; left < s->rank; left += SPAN) {
            const Rows rows = {s->z + first * s->rank + left, count, smaller(SPAN, s->rank - left),
                               s->rank};
            ZERO(sums, rows.width);
            kernels()->add_rows(&rows, NULL, shares, sums);
            for (int64_t k = 0; k < rows.width; k++)
                out[left + k] += sums[k];
        }
    }
}

double sample_linear_r2(const Sample *s) {
    const int64_t n = s->response.rows;
    const double *y = s->response.y, mean = mean_of(y, n);
    double *trend = NEW(s->job->scratch, double, s->rank), total = 0;
    if (!trend) return NAN;
    sample_moment(s, y, mean, trend);
    for (int64_t i = 0; i < n; i++)
        total += square(y[i] - mean);
    return fmin(1, dot(trend, trend, s->rank) / (double)n / total);
}

void sample_coefficients(const Sample *s, const double *direction, double *coefficients,
                         int64_t width) {
    const int64_t p = s->subset.column_count;
    ZERO(coefficients, width);
    for (int64_t k = 0; k < s->rank; k++) {
        double share = direction[k] / sqrt(s->variances[k]);
        for (int64_t j = 0; j < p; j++)
            coefficients[subset_column(&s->subset, j)] += share * s->axes[k * p + j];
    }
}

void sample_direction(const Sample *s, const double *coefficients, double *direction) {
    const int64_t p = s->subset.column_count;
    for (int64_t k = 0; k < s->rank; k++) {
        direction[k] = 0;
        for (int64_t j = 0; j < p; j++)
            direction[k] += coefficients[subset_column(&s->subset, j)] * s->axes[k * p + j];
        direction[k] *= sqrt(s->variances[k]);
    }
    if (normalise(direction, s->rank) == 0) direction[0] = 1;
}
