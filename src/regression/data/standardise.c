#include "regression/data/standardise.h"

#include "linalg/dense.h"
#include "regression/data/aliasing.h"

/* The report squares residuals in the target's own units, and a double ends near 1e-308 and 1e308.
 */
static const double target_scale_min = 1e-150, target_scale_max = 1e150;

/* A column with this R^2 on its own is the target again: it allows for a copy that was rounded to a
 * thirteenth of a standard deviation, whose error has the variance (1/13)^2 / 12 = 0.0005. */
static const double leak_r2 = 0.9995;

/* Each column is first shifted by its first value and divided by its range, which `gains` holds on
 * entry, so that no offset or unit costs precision. A constant column gets a scale of 0. */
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

static planted_status drop_aliased(const Job *job, Design *design, Standardised *out) {
    const int64_t width = design->width;
    const double *gram = NULL;
    bool *kept = NEW(job->scratch, bool, width);
    TRY(job_memory(job));
    TRY(find_unaliased(job, design, out->scales, kept, &gram));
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
    if (family_traits(family).is_least_squares)
        standardise_columns(design->y, design->rows, 1, &out->y_center, &out->y_scale,
                            gains + width);
    else
        out->y_scale = 1;
    if (out->y_scale == 0)
        return BAD_DATA(job->error, "the target '%s' is constant in the rows used",
                        design->target->name);
    if (!isfinite(mean_of(out->scales, width)) ||
        !(out->y_scale > target_scale_min && out->y_scale < target_scale_max))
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
        if (square(along[j] / n) > leak_r2 * variance && dataset->width > 1)
            result_warn(
                dataset->job->result,
                "column '%s' merely repeats the target '%s'; leave it out with " OPTION("ignore"),
                design->terms[j].name, design->target->name);
}
