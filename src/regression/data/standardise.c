#include "regression/data/standardise.h"

#include "linalg/dense.h"
#include "linalg/vectors.h"
#include "regression/schemas.h"

/* A column of which earlier ones leave less than this share is their combination, to rounding. */
static const double alias_tolerance = 1e-12;

planted_status choose_family(const Job *job, const Design *design, Family *family) {
    int64_t not_binary = -1, not_count = -1;
    for (int64_t i = design->rows - 1; i >= 0; i--) {
        if (design->y[i] != 0 && design->y[i] != 1) not_binary = i;
        if (design->y[i] < 0 || design->y[i] != floor(design->y[i])) not_count = i;
    }
    const Family choice = index_options(job->options)->family;
    *family = choice != FAMILY_AUTO ? choice : not_binary < 0 ? FAMILY_BINOMIAL : FAMILY_GAUSSIAN;
    const int64_t misfit = *family == FAMILY_BINOMIAL  ? not_binary
                           : *family == FAMILY_POISSON ? not_count
                                                       : -1;
    if (misfit < 0) return PLANTED_OK;
    return BAD_DATA(job->error, OPTION("family %s") " needs %s, but %s of '%s' holds %g",
                    family_name(*family), *family == FAMILY_BINOMIAL ? "0 or 1" : "counts",
                    table_row_name(design->table, design->table_rows[misfit]).text,
                    design->target->name, design->y[misfit]);
}

/* Sums run about the first row, and on values near 1, so that neither a large offset nor extreme
 * units cost precision. `gains` starts as each column's range. A constant one gets a scale of 0. */
static void standardise_columns(double *x, int64_t rows, int64_t width, double *restrict centers,
                                double *restrict scales, double *restrict gains) {
    for (int64_t j = 0; j < width; j++)
        gains[j] = gains[j] > 0 ? 1 / gains[j] : 0;
    for (const double *row = x; row < x + rows * width; row += width)
        for (int64_t j = 0; j < width; j++) {
            const double gap = (row[j] - x[j]) * gains[j];
            centers[j] += gap;
            scales[j] += gap * gap;
        }
    for (int64_t j = 0; j < width; j++) {
        const double range = gains[j] > 0 ? 1 / gains[j] : 0, mean = centers[j] / (double)rows;
        centers[j] = x[j] + mean * range;
        scales[j] = sqrt(scales[j] / (double)rows - square(mean)) * range;
        gains[j] = gains[j] > 0 ? 1 / scales[j] : 0;
    }
    for (double *row = x; row < x + rows * width; row += width)
        for (int64_t j = 0; j < width; j++)
            row[j] = (row[j] - centers[j]) * gains[j];
}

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

/* With few rows every column is a combination of others, so only copies count. */
static void find_copies(const Design *design, const double *scales, double *prints, bool *kept) {
    const int64_t width = design->width;
    for (int64_t i = 0; i < design->rows; i++)
        add_scaled(prints, sin((double)(i * i + 1)), design->x + i * width, width);
    for (int64_t j = 0; j < width; j++) {
        kept[j] = scales[j] > 0;
        for (int64_t k = 0; k < j && kept[j]; k++) {
            if (!kept[k] || fabs(fabs(prints[j]) - fabs(prints[k])) > 1e-6) continue;
            double along = 0;
            for (int64_t i = 0; i < design->rows; i++)
                along += design->x[i * width + j] * design->x[i * width + k];
            kept[j] = fabs(along) < (1 - 1e-10) * (double)design->rows;
        }
    }
}

static planted_status rough_gram(const Job *job, const Design *design, double *gram) {
    enum { TILE = 64, FLOAT_ROWS = 1024 };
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

/* x'x. For a large table float32 does, unless some mixture of the columns hardly varies. */
static planted_status find_gram(const Job *job, const Design *design, double *work, double *gram) {
    const int64_t n = design->rows, p = design->width;
    if (n * p > 1 << 18) {
        TRY(rough_gram(job, design, gram));
        COPY(work, gram, p * p);
        for (int64_t j = 0; j < p; j++)
            work[j * p + j] -= 0.01 * (double)n;
        if (cholesky(work, p)) return PLANTED_OK;
        ZERO(gram, p * p);
    }
    add_gram(design->x, n, p, gram);
    return PLANTED_OK;
}

static planted_status drop_aliased(const Job *job, Design *design, Standardised *out) {
    const int64_t width = design->width;
    const bool is_tall = design->rows > width + 10;
    double *gram = is_tall ? NEW(job->scratch, double, width *width) : NULL,
           *work = NEW(job->scratch, double, is_tall ? width *width : width);
    bool *kept = NEW(job->scratch, bool, width);
    TRY(job_memory(job));
    if (gram) TRY(find_gram(job, design, work, gram));
    if (gram)
        find_combinations(gram, width, work, kept);
    else
        find_copies(design, out->scales, work, kept);
    int64_t left = 0;
    for (int64_t j = 0; j < width; j++) {
        if (!kept[j])
            design_set_aside(job, design->terms[j].name,
                             out->scales[j] > 0 ? "it is a combination of earlier columns"
                                                : "it is constant in the rows used");
        out->centers[left] = out->centers[j];
        out->scales[left] = out->scales[j];
        left += kept[j];
    }
    design_keep_terms(design, kept);
    out->dataset.gram = left == width ? gram : NULL;
    return left > 0 ? PLANTED_OK
                    : BAD_DATA(job->error, "no usable column is left to explain '%s'",
                               design->target->name);
}

planted_status standardise(const Job *job, Design *design, Family family, Standardised *out) {
    const int64_t width = design->width;
    double *gains = NEW(job->scratch, double, width + 1);
    *out = (Standardised){.centers = NEW(job->scratch, double, width),
                          .scales = NEW(job->scratch, double, width)};
    TRY(job_memory(job));
    for (int64_t j = 0; j < width; j++)
        gains[j] = design->terms[j].high - design->terms[j].low;
    for (int64_t i = 0; i < design->rows; i++)
        gains[width] = fmax(gains[width], fabs(design->y[i] - design->y[0]));
    if (!isfinite(mean_of(gains, width + 1)))
        return BAD_DATA(job->error, "the table's numbers overflow; rescale them");
    standardise_columns(design->x, design->rows, width, out->centers, out->scales, gains);
    if (family == FAMILY_GAUSSIAN)
        standardise_columns(design->y, design->rows, 1, &out->y_center, &out->y_scale,
                            gains + width);
    else
        out->y_scale = 1;
    if (out->y_scale == 0)
        return BAD_DATA(job->error, "the target '%s' is constant in the rows used",
                        design->target->name);
    /* The report squares the target's residuals in their own units. */
    if (!isfinite(mean_of(out->scales, width)) || !(out->y_scale > 1e-150 && out->y_scale < 1e150))
        return BAD_DATA(job->error,
                        "the table's numbers are too large or too small to square; rescale them");
    TRY(drop_aliased(job, design, out));
    out->dataset = (Dataset){job,           design->x, design->y,        design->rows,
                             design->width, family,    out->dataset.gram};
    return PLANTED_OK;
}

void warn_of_leaks(const Standardised *data, const Design *design) {
    const Dataset *dataset = &data->dataset;
    double *along = NEW(dataset->job->scratch, double, dataset->width);
    if (!along) return;
    const double n = (double)dataset->rows,
                 variance = dot(dataset->y, dataset->y, dataset->rows) / n -
                            square(mean_of(dataset->y, dataset->rows));
    matrix_vector(dataset->x, dataset->rows, dataset->width, TRANSPOSED, dataset->y, along);
    for (int64_t j = 0; j < dataset->width; j++)
        if (square(along[j] / n) > 0.9995 * variance && dataset->width > 1)
            result_warn(
                dataset->job->result,
                "column '%s' merely repeats the target '%s'; leave it out with " OPTION("ignore"),
                design->terms[j].name, design->target->name);
}
