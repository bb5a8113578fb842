#include "regression/data/standardise.h"

#include "base/stripes.h"
#include "linalg/dense.h"
#include "regression/data/aliasing.h"

/* The report squares residuals in the target's own units, and a double ends near 1e-308 and 1e308.
 */
static const double target_scale_min = 1e-150, target_scale_max = 1e150;

/* A column with this R^2 on its own is the target again: it allows for a copy that was rounded to a
 * thirteenth of a standard deviation, whose error has the variance (1/13)^2 / 12 = 0.0005. */
static const double leak_r2 = 0.9995;

/* A weight below this share of the mean counts as this, which keeps its row's figures finite. */
static const double weight_min = 1e-20;

/* No exposure is exp(20), or 5e8, times the typical one. An offset that says so is the exposure
 * itself, given in place of its logarithm. */
static const double offset_max = 20;

/* Each column is first shifted by its first value and divided by its range, which `gains` holds on
 * entry, so that no offset or unit costs precision. A constant column gets a scale of 0. */
static void standardise_columns(const Job *job, double *x, int64_t rows, int64_t width,
                                double *restrict centers, double *restrict scales,
                                double *restrict gains) {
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
#pragma omp parallel for num_threads(threads_for(job, rows *width))
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < width; j++)
            x[i * width + j] = (x[i * width + j] - centers[j]) * gains[j];
}

static planted_status drop_aliased(const Job *job, Design *design, Standardised *out) {
    const int64_t width = design->width;
    const double *gram = NULL;
    Alias *aliases = NEW(job->scratch, Alias, width);
    bool *kept = NEW(job->scratch, bool, width);
    TRY(job_memory(job));
    TRY(find_aliases(job, design, out->scales, aliases, &gram));
    int64_t left = 0;
    for (int64_t j = 0; j < width; j++) {
        kept[j] = aliases[j] == ALIAS_NONE;
        if (!kept[j])
            design_set_aside(job, design->terms[j].name,
                             out->scales[j] == 0 ? "it is constant in the rows used"
                             : aliases[j] == ALIAS_EXACT
                                 ? "it is a combination of earlier columns"
                                 : "it is a combination of earlier columns, up to rounding");
        out->centers[left] = out->centers[j];
        out->scales[left] = out->scales[j];
        left += kept[j];
    }
    design_keep_terms(design, kept);
    out->dataset.gram = left == width ? gram : NULL;
    return design_check_width(job, design);
}

static double *read_column(const Job *job, const Design *design, const Column *column) {
    double *cells = column ? NEW(job->scratch, double, design->rows) : NULL;
    for (int64_t i = 0; cells && i < design->rows; i++)
        cells[i] = column_cell(column, design->table_rows[i]);
    return cells;
}

/* The weights get a mean of 1 and the offsets one of 0, so that neither's unit matters. */
static planted_status read_response(const Job *job, const Design *design, Family family,
                                    Standardised *out) {
    const int64_t n = design->rows;
    double *weights = read_column(job, design, design->weights),
           *offsets = read_column(job, design, design->offset);
    int32_t *labels = NEW(job->scratch, int32_t, design->groups ? n : 0);
    TRY(job_memory(job));
    out->weight_scale = weights ? mean_of(weights, n) : 1;
    out->offset_center = offsets ? mean_of(offsets, n) : 0;
    if (!isnormal(out->weight_scale) || !isfinite(out->offset_center))
        return BAD_DATA(job->error, "the table's numbers overflow; rescale them");
    for (int64_t i = 0; i < n; i++) {
        if (weights) weights[i] = fmax(weights[i] / out->weight_scale, weight_min);
        if (offsets) offsets[i] = (offsets[i] - out->offset_center) / out->y_scale;
        if (design->groups) labels[i] = design->groups->codes[design->table_rows[i]];
        if (offsets && !family_traits(family).is_least_squares && fabs(offsets[i]) > offset_max)
            return BAD_DATA(job->error,
                            "the offset '%s' lies %.3g from its mean in %s, but it is added to a "
                            "logarithm; give the logarithm of the exposure",
                            design->offset->name, offsets[i],
                            table_row_name(design->table, design->table_rows[i]).text);
    }
    Response *response = &out->dataset.response;
    *response = (Response){design->y, n, family, weights, .offsets = offsets};
    return design->groups
               ? groups_create(job, labels, n, design->groups->level_count, &response->groups)
               : PLANTED_OK;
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
    standardise_columns(job, design->x, design->rows, width, out->centers, out->scales, gains);
    if (family_traits(family).is_least_squares)
        standardise_columns(job, design->y, design->rows, 1, &out->y_center, &out->y_scale,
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
    out->dataset =
        (Dataset){job, design->x, design->width, design->linear_width, .gram = out->dataset.gram};
    return read_response(job, design, family, out);
}

double standardise_row(const Standardised *data, const Design *design, int64_t table_row,
                       double *x) {
    for (int64_t j = 0; j < design->width; j++)
        x[j] = (term_value(design->terms + j, table_row) - data->centers[j]) / data->scales[j];
    return design->offset
               ? (column_cell(design->offset, table_row) - data->offset_center) / data->y_scale
               : 0;
}

void warn_of_leaks(const Standardised *data, const Design *design) {
    const Dataset *dataset = &data->dataset;
    double *along = NEW(dataset->job->scratch, double, dataset->width);
    if (!along) return;
    const double n = (double)design->rows, variance = dot(design->y, design->y, design->rows) / n -
                                                      square(mean_of(design->y, design->rows));
    matrix_vector(dataset->x, design->rows, dataset->width, TRANSPOSED, design->y, along);
    for (int64_t j = 0; j < dataset->width; j++)
        if (square(along[j] / n) > leak_r2 * variance && dataset->width > 1)
            result_warn(
                dataset->job->result,
                "column '%s' merely repeats the target '%s'; leave it out with " OPTION("ignore"),
                design->terms[j].name, design->target->name);
}
