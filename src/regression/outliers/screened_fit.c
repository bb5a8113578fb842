/* An isolated response would steer the whole search, so the first fit goes without it, and it is
 * restored if that fit explains it. A fitted row is dropped if its residual is isolated. After
 * either change the table is fitted again. */
#include "regression/outliers/screened_fit.h"

#include "regression/outliers/outliers.h"

/* An excluded response is restored if its prediction lies this share of the way from the median to
 * it, as under a steep link. A typing error's prediction is an ordinary value, and the response is
 * 15 standard deviations out or more, so this asks for one beyond 2. It cannot ask for much more,
 * because the first fit goes straight on beyond the rows that it saw. */
static const double restoring_share = 0.15;

/* It is also restored if its weight is so low that it lies within so many standard deviations. */
static const double ordinary_deviations = 4;

/* `x` is workspace. */
static bool is_explained(const Regression *r, int64_t table_row, double median, double *x) {
    const Design *design = r->design;
    const double offset = standardise_row(&r->data, design, table_row, x),
                 mean = family_mean(r->family, estimate_value(r->estimate, x) + offset),
                 prediction = r->data.y_center + r->data.y_scale * mean,
                 y = column_cell(design->target, table_row),
                 weight = design->weights
                              ? column_cell(design->weights, table_row) / r->data.weight_scale
                              : 1,
                 deviation = r->data.y_scale * family_spread(r->family, mean) *
                             sqrt(r->estimate->fit.dispersion.pearson / weight);
    return (prediction - median) / (y - median) > restoring_share ||
           fabs(y - prediction) < ordinary_deviations * deviation;
}

static planted_status fit_screened(Regression *r, OutlierLog *log) {
    const Job *job = r->job;
    Design *design = r->design;
    const int64_t all = design->rows;
    int64_t *rows = CLONE(job->scratch, int64_t, design->table_rows, all), kept_count = 0;
    bool *inside = NEW(job->scratch, bool, all), *fits = NEW(job->scratch, bool, all);
    double *x = NEW(job->scratch, double, design->width);
    Fence fence;
    TRY(fence_responses(job, design, inside, &fence));
    TRY(design_keep_rows(job, design, inside));
    const ArenaBlock *mark = job->scratch->newest; /* the design's own memory is older */
    TRY(fit_rows(r));
    memset(fits, true, (size_t)all);
    if (family_traits(r->family).is_least_squares)
        TRY(fence_residuals(job, design, r->residuals, fits));

    bool changed = false;
    for (int64_t i = 0, fitted = 0; i < all; i++) {
        const bool kept = inside[i] ? fits[fitted++] : is_explained(r, rows[i], fence.median, x);
        if (kept)
            rows[kept_count++] = rows[i];
        else
            report_outlier(log, design, design->target, rows[i],
                           "far from what the other rows suggest");
        changed |= kept != inside[i];
    }
    if (!changed) return PLANTED_OK;
    arena_rewind(job->scratch, mark);
    design->rows = kept_count;
    design->table_rows = rows;
    TRY(design_fill(job, design));
    return fit_rows(r);
}

planted_status fit_without_outliers(Regression *r) {
    OutlierLog log = {r->job, 0};
    TRY(drop_outlying_inputs(&log, r->design));
    return family_traits(r->family).is_binary ? fit_rows(r) : fit_screened(r, &log);
}
