#include "regression/search/stepwise.h"

#include "base/pool.h"
#include "regression/solver/newton.h"

/* Budgets, which bound the time of a greedy search. */
enum {
    CHOSEN_MAX = 30,
    PATHS = 3,     /* each starts from one of the columns that fit best alone */
    SHORTLIST = 3, /* the columns with the best score tests, which are fitted in full */
    PATIENCE = 3   /* the additions that may fail to help before a path ends */
};
static const NewtonControl refit_descent = {5, 1e-2, true};

/* The criterion falls without limit as the columns near the number of rows, so a path stops well
 * short of that. */
enum { ROWS_PER_COLUMN_MIN = 4 };

/* Added to the residual variance, so that once a fit is exact, rounding cannot pay for a column. */
static const double variance_floor = 1e-6;

typedef struct {
    int64_t count, columns[CHOSEN_MAX];
    double coefficients[CHOSEN_MAX];
    Curve curve;
    double criterion; /* the extended BIC, with gamma = 1 */
} Selection;

typedef struct {
    Dataset dataset; /* without the linear terms */
    Subset rows, columns;
    Response response;                           /* of those rows, for least squares */
    double *coefficients, *merits, *information; /* a path's own, with an entry for each column */
} Selector;

static void scatter_coefficients(const Selection *selection, double *coefficients, int64_t width) {
    ZERO(coefficients, width);
    for (int64_t i = 0; i < selection->count; i++)
        coefficients[selection->columns[i]] = selection->coefficients[i];
}

/* Fits the selection's columns, starting from its coefficients. */
static planted_status refit(const Selector *s, Selection *selection) {
    const Job *job = s->dataset.job;
    const ArenaBlock *mark = job->scratch->newest;
    const double n = (double)s->rows.count, k = (double)selection->count;
    double direction[CHOSEN_MAX];
    Candidate candidate = {
        direction, {.curve.segments = ROUGH_SEGMENTS, .direction_freedom = k - 1}, 0};
    Sample sample;
    Newton newton;
    TRY(sample_whiten(&s->dataset, s->rows,
                      (Subset){.listed = selection->columns, .count = selection->count}, &sample));
    sample.response = s->response;
    TRY(newton_create(&sample, &newton));
    scatter_coefficients(selection, s->coefficients, s->dataset.width);
    direction_of(&sample.x, s->coefficients, direction);
    TRY(newton_descend(&newton, &candidate, refit_descent));
    add_coefficients(&sample.x, direction, ZERO(s->coefficients, s->dataset.width));
    for (int64_t i = 0; i < selection->count; i++)
        selection->coefficients[i] = s->coefficients[selection->columns[i]];
    selection->curve = candidate.smooth.curve;
    selection->criterion = n * log(candidate.smooth.deviance + variance_floor * n) +
                           (k + candidate.smooth.freedom) * log(n) +
                           2 * k * log((double)s->columns.count);
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}

/* Sets `merits` to the score statistic for adding each column, or -1 for one already chosen. */
static void rate_additions(const Selector *s, const Selection *selection) {
    const double never_zero = 1e-300;
    const int64_t width = s->dataset.width;
    ZERO(s->merits, width);
    ZERO(s->information, width);
    for (int64_t i = 0; i < s->rows.count; i++) {
        const double *x = s->dataset.x + subset_at(&s->rows, i) * width;
        double index = 0;
        for (int64_t j = 0; j < selection->count; j++)
            index += selection->coefficients[j] * x[selection->columns[j]];
        const CurvePoint point = curve_at(&selection->curve, index);
        const RowFit fit = row_fit(&s->response, i, point.value);
        add_scaled(s->merits, point.slope * fit.score, x, width);
        for (int64_t j = 0; j < width; j++)
            s->information[j] += fit.information * square(point.slope * x[j]);
    }
    for (int64_t j = 0; j < width; j++)
        s->merits[j] =
            j < s->columns.first ? -1 : square(s->merits[j]) / (s->information[j] + never_zero);
    for (int64_t j = 0; j < selection->count; j++)
        s->merits[selection->columns[j]] = -1;
}

static planted_status add_column(const Selector *s, Selection *selection) {
    const Selection before = *selection;
    rate_additions(s, selection);
    for (int i = 0; i < smaller(SHORTLIST, s->columns.count - before.count); i++) {
        Selection trial = before;
        trial.columns[trial.count] = largest_at(s->merits, s->dataset.width);
        s->merits[trial.columns[trial.count]] = -1;
        trial.coefficients[trial.count++] = 0;
        TRY(refit(s, &trial));
        if (i == 0 || trial.criterion < selection->criterion) *selection = trial;
    }
    return PLANTED_OK;
}

static planted_status eliminate_backward(const Selector *s, Selection *selection) {
    for (int64_t i = selection->count - 1; i >= 0 && selection->count > 1; i--) {
        Selection trial = *selection;
        trial.columns[i] = trial.columns[--trial.count];
        trial.coefficients[i] = trial.coefficients[trial.count];
        TRY(refit(s, &trial));
        if (trial.criterion < selection->criterion) *selection = trial;
    }
    return PLANTED_OK;
}

static planted_status follow_path(const Selector *s, int64_t first, Selection *best) {
    const int64_t most = smaller(smaller(CHOSEN_MAX, s->columns.count),
                                 larger(1, s->rows.count / ROWS_PER_COLUMN_MIN));
    Selection path = {.count = 1, .columns = {first}, .coefficients = {1}};
    TRY(refit(s, &path));
    *best = path;
    while (path.count < most && path.count < best->count + PATIENCE) {
        TRY(add_column(s, &path));
        if (path.criterion < best->criterion) *best = path;
    }
    return eliminate_backward(s, best);
}

typedef struct {
    Selector selector;
    float *columns; /* one for each thread */
    double *merits; /* of each column alone */
    int64_t firsts[PATHS];
    Selection found[PATHS];
} Paths;

/* How well each column fits alone, through a spline with room for one or two bends. */
static void rate_single_columns(void *context, Stripe columns) {
    const Paths *paths = context;
    const Selector *s = &paths->selector;
    float *column = paths->columns + columns.thread * s->rows.count;
    for (int64_t j = columns.first; j < columns.first + columns.count; j++) {
        Smooth smooth = {.curve.segments = 4, .penalty = 2e-3};
        for (int64_t i = 0; i < s->rows.count; i++)
            column[i] = (float)s->dataset.x[subset_at(&s->rows, i) * s->dataset.width + j];
        smooth_fit(&s->response, column, false, &smooth);
        paths->merits[j] = j < s->columns.first ? -INFINITY : -smooth.objective;
    }
}

static planted_status run_path(void *context, int64_t number, const Job *job) {
    Paths *paths = context;
    Selector s = paths->selector;
    s.dataset.job = job;
    s.coefficients = NEW(job->scratch, double, s.dataset.width);
    s.merits = NEW(job->scratch, double, s.dataset.width);
    s.information = NEW(job->scratch, double, s.dataset.width);
    TRY(job_memory(job));
    return follow_path(&s, paths->firsts[number], paths->found + number);
}

planted_status select_columns(const Dataset *dataset, const Sample *working, Subset *chosen,
                              double *coefficients) {
    const Job *job = dataset->job;
    const int64_t width = dataset->width, count = smaller(PATHS, working->x.columns.count);
    const Stripes columns = cut_few_stripes(job, width, working->rows.count * CURVE_ROW_COST);
    Paths *paths = NEW(job->scratch, Paths, 1);
    TRY(job_memory(job));
    *paths = (Paths){{*dataset, working->rows, working->x.columns, .response = working->response},
                     NEW(job->scratch, float, columns.threads * working->rows.count),
                     .merits = NEW(job->scratch, double, width)};
    TRY(job_memory(job));
    paths->selector.dataset.linear_width = 0;
    stripes_run(&columns, rate_single_columns, NULL, paths);
    for (int i = 0; i < count; i++) {
        paths->firsts[i] = largest_at(paths->merits, width);
        paths->merits[paths->firsts[i]] = -INFINITY;
    }
    TRY(pool_split(job, "choosing columns", count, run_path, paths));
    const Selection *best = paths->found;
    for (int i = 1; i < count; i++)
        if (paths->found[i].criterion < best->criterion) best = paths->found + i;
    scatter_coefficients(best, coefficients, width);
    *chosen = (Subset){.listed = best->columns, .count = best->count};
    return PLANTED_OK;
}
