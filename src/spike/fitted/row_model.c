#include "spike/fitted/row_model.h"

#include "linalg/conjugate_gradients.h"
#include "linalg/dense.h"
#include "linalg/vectors.h"

/* Filling ends when a step gains this share of a cell's noise variance, and so moves a strength by
 * about 1e-4 of its standard error. Float32 leaves the second share of the row's energy anyway. */
static const double negligible_gain = 1e-8, rounding_share = 1e-13;

/* Float32 products give unit loadings' eigenvalues to about 1e-6. A direction below ten times that
 * is a repeated component, and gets no strength. */
static const double eigenvalue_min = 1e-5;

/* As in the fit, no row counts as having under a tenth of the usual amplitude of noise. */
static const double level_min = 0.01;

enum {
    FILLED,
    GAPS,
    GRADIENT,
    STEP,
    SCALED,
    SOLVER,
    RESIDUAL = SOLVER + CONJUGATE_GRADIENT_VECTORS,
    SPARE,
    VECTORS
};

int64_t row_work_size(const RowModel *m) {
    return VECTORS * m->recovery->length + (m->filter ? filter_work_size(m->filter) : 0);
}

static Rows component_rows(const RowModel *m, const float *rows) {
    return (Rows){rows, m->recovery->count, m->recovery->length, m->recovery->length};
}

/* With `shrinkages` NULL, the whitened loadings have unit norm. */
static void set_loadings(RowModel *m, const double *shrinkages) {
    const planted_recovery *r = m->recovery;
    const int64_t n = r->length;
    for (int k = 0; k < r->count; k++) {
        float *loading = m->loadings + k * n, *white = m->whitened + k * n;
        for (int64_t j = 0; j < n; j++)
            if (whitener_diagonal(&r->whitener, j) > 0)
                loading[j] = (float)(r->estimates[k * n + j] / r->noise);
        whiten(&r->whitener, loading, white);
        const double norm = sqrt(dot_f32(white, white, n));
        m->factors[k] = shrinkages ? shrinkages[k] : norm > 0 ? 1 / norm : 0;
        scale_f32(loading, m->factors[k], loading, n);
        scale_f32(white, m->factors[k], white, n);
    }
}

static planted_status create(const Job *job, const double *shrinkages, const double *errors,
                             RowModel *m) {
    const int64_t n = m->recovery->length, count = m->recovery->count;
    m->loadings = NEW(job->scratch, float, count *n);
    m->weighted = m->whitened = NEW(job->scratch, float, count *n);
    if (m->filter) m->weighted = NEW(job->scratch, float, count *n);
    m->axes = NEW(job->scratch, double, count *count);
    m->values = NEW(job->scratch, double, count);
    float *work = NEW(job->scratch, float, m->filter ? filter_work_size(m->filter) : 0);
    TRY(job_memory(job));
    for (int64_t j = 0; j < n; j++)
        m->active_count += whitener_diagonal(&m->recovery->whitener, j) > 0;
    set_loadings(m, shrinkages);
    for (int64_t k = 0; k < count; k++) {
        float *weighted = m->weighted + k * n;
        if (m->filter) filter_leave_noise(m->filter, COPY(weighted, m->whitened + k * n, n), work);
        for (int64_t l = 0; l <= k; l++)
            m->axes[k * count + l] = dot_f32(weighted, m->whitened + l * n, n);
        if (errors) m->axes[k * count + k] += errors[k];
    }
    if (count == 0) return PLANTED_OK;
    mirror_lower(m->axes, count);
    if (!isfinite(mean_of(m->axes, count * count)))
        return BAD_DATA(job->error, "the recovery's components overflow");
    return symmetric_eigen(m->axes, count, m->values, job->error);
}

planted_status model_for_scores(const Job *job, const planted_recovery *recovery, RowModel *model) {
    *model = (RowModel){.recovery = recovery};
    return create(job, NULL, NULL, model);
}

planted_status model_for_posterior(const Job *job, const planted_recovery *recovery,
                                   const RemainderFilter *filter, const double *errors,
                                   RowModel *model) {
    *model = (RowModel){recovery, .filter = filter};
    return create(job, recovery->shrinkages, errors, model);
}

void change_strengths(const RowModel *m, const float *changes, RowFit *fit) {
    const Rows whitened = component_rows(m, m->whitened);
    float opposite[COMPONENTS_MAX];
    add_scaled_f32(fit->strengths, 1, changes, whitened.count);
    scale_f32(opposite, -1, changes, whitened.count);
    kernels()->add_rows(&whitened, NULL, opposite, fit->residual);
}

/* Fits a row without missing cells. */
static void fit_whole(const RowModel *m, const float *row, RowFit *fit) {
    const int64_t count = m->recovery->count;
    const Rows weighted = component_rows(m, m->weighted);
    float products[COMPONENTS_MAX];
    double evidence[COMPONENTS_MAX], strengths[COMPONENTS_MAX] = {0};
    whiten(&m->recovery->whitener, row, fit->residual);
    kernels()->dot_rows(&weighted, NULL, fit->residual, products);
    widen(evidence, products, count);
    for (int64_t k = 0; k < count; k++) {
        const double *axis = m->axes + k * count, precision = m->values[k] + fit->level;
        if (precision > eigenvalue_min)
            add_scaled(strengths, dot(axis, evidence, count) / precision, axis, count);
    }
    narrow(products, strengths, count);
    ZERO(fit->strengths, count);
    change_strengths(m, products, fit);
}

typedef struct {
    const RowModel *model;
    RowFit *fit;
    /* Zero for an observed cell. For a missing one the spread of its noise given the cells before
     * it, which preconditions the search. */
    const float *gaps;
    float *scaled;
} Filling;

/* The missing cells' part of the model's precision times a row. */
static void apply_precision(const Filling *f, const float *row, float *out) {
    const planted_recovery *r = f->model->recovery;
    fit_whole(f->model, row, f->fit);
    if (f->model->filter) filter_leave_noise(f->model->filter, f->fit->residual, f->fit->spare);
    whiten_transposed(&r->whitener, f->fit->residual, out);
    times_f32(out, out, f->gaps, r->length);
}

static void apply_to_gaps(const void *filling, const float *in, float *out) {
    const Filling *f = filling;
    times_f32(f->scaled, in, f->gaps, f->model->recovery->length);
    apply_precision(f, f->scaled, out);
}

/* The conditional mean is the filling under which the row is likeliest. */
static const float *fill_gaps(const RowModel *m, const float *row, RowFit *fit, float *work) {
    const int64_t n = m->recovery->length;
    float *filled = work + FILLED * n, *gaps = work + GAPS * n, *gradient = work + GRADIENT * n,
          *step = ZERO(work + STEP * n, n);
    for (int64_t j = 0; j < n; j++) {
        const double precision = whitener_diagonal(&m->recovery->whitener, j);
        filled[j] = isnan(row[j]) ? 0 : row[j];
        gaps[j] = isnan(row[j]) && precision > 0 ? (float)(1 / precision) : 0;
    }
    const Filling filling = {m, fit, gaps, work + SCALED * n};
    const double least_gain = negligible_gain + rounding_share * dot_f32(filled, filled, n);
    apply_precision(&filling, filled, gradient);
    conjugate_gradients(&(Quadratic){n, apply_to_gaps, &filling, .least_gain = least_gain},
                        gradient, step, work + SOLVER * n);
    times_f32(step, step, gaps, n);
    add_scaled_f32(filled, -1, step, n);
    return filled;
}

static bool has_gaps(const RowModel *m, const float *row) {
    return isnan(dot_f32(row, row, m->recovery->length));
}

RowFit fit_row(const RowModel *m, const float *row, double level, float *work) {
    const int64_t n = m->recovery->length;
    RowFit fit = {.level = level, .residual = work + RESIDUAL * n, .spare = work + SPARE * n};
    fit_whole(m, has_gaps(m, row) ? fill_gaps(m, row, &fit, work) : row, &fit);
    return fit;
}

int64_t observed_cells(const RowModel *m, const float *row) {
    int64_t count = m->active_count;
    if (!has_gaps(m, row)) return count;
    for (int64_t j = 0; j < m->recovery->length; j++)
        count -= isnan(row[j]) && whitener_diagonal(&m->recovery->whitener, j) > 0;
    return count;
}

RowFit fit_row_and_level(const RowModel *m, const float *row, float *work) {
    const int64_t n = m->recovery->length, freedom = observed_cells(m, row) - m->recovery->count;
    /* At the least level, next to none of the components' signal is left to count as noise. */
    const RowFit first = fit_row(m, row, level_min, work);
    float *weighted = COPY(first.spare, first.residual, n);
    if (m->filter) filter_leave_noise(m->filter, weighted, first.spare + n);
    const double level = freedom > 0 ? dot_f32(weighted, first.residual, n) / (double)freedom : 1;
    return fit_row(m, row, fmax(level, level_min), work);
}

bool row_is_scorable(const RowModel *m, const float *row) {
    const int64_t n = m->recovery->length;
    if (!has_gaps(m, row)) return true;
    for (int k = 0; k < m->recovery->count; k++) {
        const float *loading = m->loadings + k * n;
        double seen = 0;
        for (int64_t j = 0; j < n; j++)
            seen += isnan(row[j]) ? 0 : square(loading[j]);
        if (seen < eigenvalue_min * dot_f32(loading, loading, n)) return false;
    }
    return observed_cells(m, row) >= m->recovery->count;
}

void clean_row(const RowModel *m, const RowFit *fit, float *clean) {
    const planted_recovery *r = m->recovery;
    const Rows loadings = component_rows(m, m->loadings);
    if (m->filter) {
        filter_keep_remainder(m->filter, fit->level, fit->residual, fit->spare);
        unwhiten(&r->whitener, COPY(clean, fit->residual, r->length));
    } else {
        ZERO(clean, r->length);
    }
    kernels()->add_rows(&loadings, NULL, fit->strengths, clean);
}
