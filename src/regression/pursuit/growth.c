#include "regression/pursuit/growth.h"

#include "linalg/dense.h"
#include "linalg/vectors.h"
#include "regression/pursuit/descent.h"
#include "regression/pursuit/tiles.h"
#include "regression/search/search.h"
#include "regression/solver/penalty.h"

/* Budgets. A gain of one dispersion is a move of one standard error, among all the parameters. */
static const DescentControl rough_descent = {1, 25, 0.5}, close_descent = {0, 60, 0.05};
enum { RANDOM_ROUNDS_PER_TERM = 1 };

/* A fold's fit is only compared with others, by margins of 0.5% of the deviance or more. So in a
 * long table it stops at a step that gains a twentieth of that. */
static const double negligible_share = 2.5e-4;

/* The penalty sets the smoothness, so a curve needs only enough segments: twice its degrees of
 * freedom at the start, and at least this many. */
enum { RIDGE_SEGMENTS = 14, ADDITIVE_SEGMENTS = 10, SEGMENTS_PER_FREEDOM = 2 };

/* For rows of unit information, a new curve starts with about five degrees of freedom, and a new
 * ridge is worth so many rows. */
static const double first_penalty = 3e-3, first_ridge_rows = 1, first_additive_ridge_rows = 10;

/* As a precaution, there is at most one additive term for so many rows. */
enum { ROWS_PER_ADDITIVE_TERM = 10 };

/* An additive term is dropped if REML leaves it under half of a line. */
static const double additive_freedom_min = 0.5;

/* REML may flatten a curve that gains fewer dispersions than this, about twice what noise gives it.
 * So a search in few rows cannot show that a term would be idle. */
static const double visible_gain = 10;

/* A new direction has an index of its own unless this share of it, float32's rounding, is new. */
static const double new_share_min = 1e-6;

static Smooth begin_smooth(const float *input, int64_t rows, int segments) {
    Smooth smooth = {.curve.segments = segments};
    span_index(input, rows, &smooth.curve);
    return smooth;
}

static int segments_of(const Smooth *start) {
    return (int)clamp(SEGMENTS_PER_FREEDOM * start->freedom, RIDGE_SEGMENTS, SEGMENTS_MAX);
}

static planted_status descend_roughly(Sum *sum) {
    DescentControl control = rough_descent;
    control.tolerance = fmax(control.tolerance, negligible_share * (double)sum->rows.count);
    return sum_descend(sum, control);
}

/* A curve that may only rise or fall takes the way that it goes overall when it is free. */
static planted_status impose_trends(Sum *sum) {
    bool is_new = false;
    for (SumTerm *term = sum->terms; term < sum->terms + sum->ridge_count; term++) {
        if (!sum->task->is_monotone || term->trend) continue;
        term->trend = curve_at(&term->curve, 1).value < curve_at(&term->curve, -1).value ? -1 : 1;
        is_new = true;
    }
    return is_new ? descend_roughly(sum) : PLANTED_OK;
}

static planted_status refit(Sum *sum) {
    TRY(descend_roughly(sum));
    return impose_trends(sum);
}

planted_status begin_sum(const Estimate *single, const double *coefficients, Sum *sum) {
    const Sample *s = sum->columns.sample;
    const Smooth *smooth = smooth_of(single);
    const double information = single->fit.dispersion.information / (double)s->response.rows;
    const int64_t q = s->linear.columns.count;
    SumTerm *term = sum->terms;
    double *own = NEW(s->job->scratch, double, s->x.rank);
    TRY(job_memory(s->job));
    sum->indices = sum->ridge_count = sum->term_count = 1;
    sum->dispersion = single->fit.dispersion.pearson;
    sum->inflation = single->fit.dispersion.effective / sum->dispersion;
    direction_of(&s->x, coefficients, sum->span);
    direction_of(&s->x, single->coefficients, own);
    rescale(sum->span, dot(sum->span, own, s->x.rank) < 0 ? -1 : 1, s->x.rank);
    for (int64_t k = 0; k < s->linear.rank; k++)
        sum->effects[k] =
            dot(coefficients, s->linear.axes + k * q, q) * sqrt(s->linear.variances[k]);
    *term = (SumTerm){smooth->curve, {1}, .trend = smooth->trend};
    term->penalty = smooth->curve.is_line ? first_penalty * information : smooth->penalty;
    term->ridge = single->is_shrunk || sum->task->shrinkage == SHRINKAGE_NONE
                      ? single->fit.candidate.ridge
                      : first_ridge_rows * information / (double)sum->rows.count;
    if (!sum->task->is_straight) {
        term->curve.is_line = false;
        term->curve.segments = segments_of(smooth);
        span_index((const float[]){(float)smooth->curve.seen_low, (float)smooth->curve.seen_high},
                   2, &term->curve);
        curve_resample(&smooth->curve, &term->curve);
    }
    return refit(sum);
}

/* What the sum leaves on its rows, as a problem of least squares. */
static planted_status find_residuals(const Sum *sum, int64_t rank, Sample *working,
                                     double *information) {
    const Sample *s = sum->columns.sample;
    const int64_t n = sum->rows.count;
    double *values = NEW(s->job->scratch, double, s->response.rows);
    int64_t *rows = NEW(s->job->scratch, int64_t, n);
    RowFit *fits = NEW(s->job->scratch, RowFit, n);
    TRY(job_memory(s->job));
    TRY(sum_values(sum, sum->rows, values));
    for (int64_t i = 0; i < n; i++) {
        rows[i] = subset_at(&sum->rows, i);
        fits[i] = row_fit(&s->response, rows[i], values[rows[i]]);
    }
    TRY(sample_take(s, rows, n, rank, working));
    return make_working(fits, false, working, information);
}

/* Whether it has a third value, without which a curve is a line. */
static bool can_bend(const float *cells, int64_t count) {
    int64_t other = 0;
    for (int64_t i = 1; i < count; i++) {
        if (cells[i] == cells[0]) continue;
        if (other && cells[i] != cells[other]) return true;
        other = i;
    }
    return false;
}

static void read_column(const Sum *sum, int64_t column, float *cells) {
    for (int64_t i = 0; i < sum->rows.count; i++)
        cells[i] =
            (float)sum->additive->x[subset_at(&sum->rows, i) * sum->additive->width + column];
}

/* Keeps the additive terms that the fit has given at least this much freedom. */
static planted_status prune(Sum *sum, double freedom_min) {
    const int before = sum->term_count;
    sum->term_count = sum->ridge_count;
    for (int m = sum->ridge_count; m < before; m++)
        if (sum->terms[m].freedom >= freedom_min) sum->terms[sum->term_count++] = sum->terms[m];
    return sum->term_count < before ? refit(sum) : PLANTED_OK;
}

planted_status drop_additive_terms(Sum *sum) {
    return prune(sum, INFINITY);
}

planted_status add_additive_terms(Sum *sum) {
    const Job *job = sum_job(sum);
    const ArenaBlock *mark = job->scratch->newest;
    const int64_t n = sum->rows.count, width = sum->additive->width,
                  most = smaller(ADDITIVE_TERMS_MAX, n / ROWS_PER_ADDITIVE_TERM);
    double *merits = NEW(job->scratch, double, width), information = 0;
    float *cells = NEW(job->scratch, float, n);
    Sample working;
    TRY(find_residuals(sum, 0, &working, &information));
    for (int64_t j = 0; j < width; j++) {
        Smooth smooth = {.curve.segments = ROUGH_SEGMENTS, .penalty = first_penalty};
        merits[j] = -INFINITY;
        read_column(sum, j, cells);
        if (j < sum->additive->linear_width || !can_bend(cells, n)) continue;
        smooth_fit(&working.response, cells, false, &smooth);
        merits[j] = -smooth.objective;
    }
    for (int m = sum->ridge_count; m < sum->term_count; m++)
        merits[sum->terms[m].column] = -INFINITY;
    const double ridge = sum->term_count > sum->ridge_count
                             ? sum->terms[sum->ridge_count].ridge
                             : first_additive_ridge_rows * information / (double)n;
    while (sum->term_count - sum->ridge_count < most) {
        const int64_t j = largest_at(merits, width);
        if (!isfinite(merits[j])) break;
        merits[j] = -INFINITY;
        read_column(sum, j, cells);
        sum->terms[sum->term_count++] = (SumTerm){begin_smooth(cells, n, ADDITIVE_SEGMENTS).curve,
                                                  .column = j, first_penalty * information, ridge};
    }
    arena_rewind(job->scratch, mark);
    TRY(refit(sum));
    return prune(sum, additive_freedom_min);
}

static SumTerm new_ridge_term(const Sum *sum, const Smooth *found, double information) {
    return (SumTerm){.curve = {.segments = segments_of(found),
                               .low = -1,
                               .high = 1,
                               .seen_low = -1,
                               .seen_high = 1},
                     .penalty = fmin(found->penalty, first_penalty) * information,
                     .ridge = sum->task->shrinkage == SHRINKAGE_NONE
                                  ? sum->terms->ridge
                                  : fmax(sum->terms->ridge,
                                         first_ridge_rows * information / (double)sum->rows.count)};
}

static void insert_ridge_term(SumTerm term, Sum *sum) {
    memmove(sum->terms + sum->ridge_count + 1, sum->terms + sum->ridge_count,
            (size_t)(sum->term_count++ - sum->ridge_count) * sizeof term);
    sum->terms[sum->ridge_count++] = term;
}

/* Makes the sum's indices the sample's only columns. They are white already. */
static planted_status keep_to_span(const Sum *sum, Sample *s) {
    Arena *arena = s->job->scratch;
    const int64_t n = s->response.rows, r = s->x.rank, k = sum->indices;
    float *span = NEW(arena, float, k *r), *z = NEW(arena, float, n *k);
    double *axes = NEW(arena, double, k *k), *variances = NEW(arena, double, k);
    TRY(job_memory(s->job));
    narrow(span, sum->span, k * r);
    multiply((Product){n, k, r, by_rows(s->x.z, r), transposed(span, r), .out = z, .out_stride = k},
             1);
    for (int64_t j = 0; j < k; j++)
        axes[j * k + j] = variances[j] = 1;
    s->x = (Whitened){{.count = k}, k, z, axes, .variances = variances};
    return PLANTED_OK;
}

planted_status add_term_in_span(Sum *sum) {
    const Job *job = sum_job(sum);
    const ArenaBlock *mark = job->scratch->newest;
    double information = 0;
    Sample working;
    Start start;
    TRY(find_residuals(sum, sum_rank(sum), &working, &information));
    TRY(keep_to_span(sum, &working));
    TRY(search_direction(&working, 0, &start));
    SumTerm term = new_ridge_term(sum, &start.candidate.smooth, information);
    COPY(term.mixture, start.candidate.direction, sum->indices);
    const bool is_idle =
        start.explained < idle_share && idle_share * (double)sum->rows.count >= visible_gain;
    arena_rewind(job->scratch, mark);
    insert_ridge_term(term, sum);
    return is_idle ? PLANTED_OK : refit(sum);
}

planted_status add_index(Sum *sum) {
    const Job *job = sum_job(sum);
    const ArenaBlock *mark = job->scratch->newest;
    const int64_t r = sum_rank(sum);
    double information = 0, *own = sum->span + sum->indices * r;
    Sample working;
    Start start;
    TRY(find_residuals(sum, r, &working, &information));
    TRY(search_direction(&working, RANDOM_ROUNDS_PER_TERM, &start));
    SumTerm term = new_ridge_term(sum, &start.candidate.smooth, information);
    COPY(own, start.candidate.direction, r);
    for (int k = 0; k < sum->indices; k++) {
        term.mixture[k] = dot(own, sum->span + k * r, r);
        add_scaled(own, -term.mixture[k], sum->span + k * r, r);
    }
    if (sum->indices < r) {
        if (dot(own, own, r) < new_share_min) { /* any way out of the span will do */
            for (int64_t i = 0; i < r; i++)
                own[i] = new_share_min * sqrt((double)i + 2);
            for (int k = 0; k < sum->indices; k++)
                add_scaled(own, -dot(own, sum->span + k * r, r), sum->span + k * r, r);
        }
        term.mixture[sum->indices++] = normalise(own, r);
    }
    arena_rewind(job->scratch, mark);
    insert_ridge_term(term, sum);
    return refit(sum);
}

/* The span's axes as mixtures of the indices, from the one along which the terms are steepest. */
static planted_status principal_mixtures(const Sum *sum, double *axes) {
    const int indices = sum->indices;
    double values[SPAN_MAX];
    ZERO(axes, indices * indices);
    for (const SumTerm *term = sum->terms; term < sum->terms + sum->ridge_count; term++) {
        const double steepness = add_steepness(&term->curve, 1, NULL, NULL);
        for (int k = 0; k < indices; k++)
            add_scaled(axes + (int64_t)k * indices, steepness * term->mixture[k], term->mixture,
                       indices);
    }
    return symmetric_eigen(axes, indices, values, sum_job(sum)->error);
}

planted_status share_outside(const Sum *sum, double *share) {
    double axes[SPAN_MAX * SPAN_MAX];
    const int64_t indices = sum->indices;
    TRY(principal_mixtures(sum, axes));
    *share = 0;
    for (const SumTerm *term = sum->terms; term < sum->terms + sum->ridge_count; term++)
        *share = fmax(*share, square(dot(term->mixture, axes + (indices - 1) * indices, indices)));
    return PLANTED_OK;
}

planted_status drop_index(Sum *sum) {
    const Job *job = sum_job(sum);
    const int64_t r = sum_rank(sum);
    const ArenaBlock *mark = job->scratch->newest;
    double axes[SPAN_MAX * SPAN_MAX],
        *directions = NEW(job->scratch, double, sum->ridge_count *r),
        *span = CLONE(job->scratch, double, sum->span, sum->indices *r);
    TRY(job_memory(job));
    TRY(principal_mixtures(sum, axes));
    for (int m = 0; m < sum->ridge_count; m++)
        term_direction(sum, m, directions + m * r);
    matrix_product(sum->indices - 1, r, sum->indices, 1, axes, AS_IS, span, AS_IS, 0, sum->span);
    sum->indices--;
    sum_set_directions(sum, directions);
    arena_rewind(job->scratch, mark);
    return refit(sum);
}

planted_status finish_sum(Sum *sum) {
    return sum_descend(sum, close_descent);
}
