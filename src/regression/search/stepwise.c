#include "regression/search/estimate.h"

enum { CHOSEN_MAX = 30, PATHS = 3, SHORTLIST = 3, PATIENCE = 3, SEGMENTS = 8 };

typedef struct {
    int64_t count, columns[CHOSEN_MAX];
    double coefficients[CHOSEN_MAX];
    Curve curve;
    double criterion;
} Choice;

typedef struct {
    Dataset dataset; /* by least squares, whatever the family */
    Subset rows;
    double *coefficients, *merits, *energies; /* an entry for each column */
} Selector;

static void spread(const Choice *choice, double *coefficients, int64_t width) {
    ZERO(coefficients, width);
    for (int64_t i = 0; i < choice->count; i++)
        coefficients[choice->columns[i]] = choice->coefficients[i];
}

/* Fits the choice's columns, starting from its coefficients. */
static planted_status refit(const Selector *s, Choice *choice) {
    const Job *job = s->dataset.job;
    const ArenaBlock *mark = job->scratch->newest;
    const double n = (double)s->rows.row_count, k = (double)choice->count;
    double direction[CHOSEN_MAX];
    Candidate candidate = {direction, {.curve.segments = SEGMENTS}, 0};
    Sample sample;
    Newton newton;
    TRY(sample_whiten(&s->dataset,
                      (Subset){s->rows.rows, choice->columns, s->rows.row_count, choice->count},
                      &sample));
    TRY(newton_create(&sample, &newton));
    spread(choice, s->coefficients, s->dataset.width);
    sample_direction(&sample, s->coefficients, direction);
    newton_descend(&newton, &candidate, (NewtonControl){5, 1e-2, true});
    sample_coefficients(&sample, direction, s->coefficients, s->dataset.width);
    for (int64_t i = 0; i < choice->count; i++)
        choice->coefficients[i] = s->coefficients[choice->columns[i]];
    choice->curve = candidate.smooth.curve;
    choice->criterion = n * log(candidate.smooth.deviance + 1e-6 * n) +
                        (k + candidate.smooth.freedom) * log(n) +
                        2 * k * log((double)s->dataset.width);
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}

/* The score test of each further column. */
static void rate_additions(const Selector *s, const Choice *choice) {
    const int64_t width = s->dataset.width;
    ZERO(s->merits, width);
    ZERO(s->energies, width);
    for (int64_t i = 0; i < s->rows.row_count; i++) {
        const int64_t row = subset_row(&s->rows, i);
        const double *x = s->dataset.x + row * width;
        double index = 0;
        for (int64_t j = 0; j < choice->count; j++)
            index += choice->coefficients[j] * x[choice->columns[j]];
        const CurvePoint point = curve_at(&choice->curve, index);
        add_scaled(s->merits, point.slope * (s->dataset.y[row] - point.value), x, width);
        for (int64_t j = 0; j < width; j++)
            s->energies[j] += square(point.slope * x[j]);
    }
    for (int64_t j = 0; j < width; j++)
        s->merits[j] = square(s->merits[j]) / (s->energies[j] + 1e-300);
    for (int64_t j = 0; j < choice->count; j++)
        s->merits[choice->columns[j]] = -1;
}

static planted_status add_column(const Selector *s, Choice *choice) {
    const Choice before = *choice;
    rate_additions(s, choice);
    for (int i = 0; i < smaller(SHORTLIST, s->dataset.width - before.count); i++) {
        Choice trial = before;
        trial.columns[trial.count] = largest_at(s->merits, s->dataset.width);
        s->merits[trial.columns[trial.count]] = -1;
        trial.coefficients[trial.count++] = 0;
        TRY(refit(s, &trial));
        if (i == 0 || trial.criterion < choice->criterion) *choice = trial;
    }
    return PLANTED_OK;
}

static planted_status prune(const Selector *s, Choice *choice) {
    for (int64_t i = choice->count - 1; i >= 0 && choice->count > 1; i--) {
        Choice trial = *choice;
        trial.columns[i] = trial.columns[--trial.count];
        trial.coefficients[i] = trial.coefficients[trial.count];
        TRY(refit(s, &trial));
        if (trial.criterion < choice->criterion) *choice = trial;
    }
    return PLANTED_OK;
}

static planted_status follow_path(const Selector *s, int64_t first, Choice *best) {
    const int64_t most =
        smaller(smaller(CHOSEN_MAX, s->dataset.width), larger(1, s->rows.row_count / 4));
    Choice path = {.count = 1, .columns = {first}, .coefficients = {1}};
    TRY(refit(s, &path));
    *best = path;
    while (path.count < most && path.count < best->count + PATIENCE) {
        TRY(add_column(s, &path));
        if (path.criterion < best->criterion) *best = path;
    }
    return prune(s, best);
}

planted_status select_columns(const Dataset *dataset, Subset rows, Subset *chosen,
                              double *coefficients) {
    Arena *arena = dataset->job->scratch;
    const int64_t width = dataset->width;
    Selector s = {*dataset, rows, coefficients, NEW(arena, double, width),
                  NEW(arena, double, width)};
    double *alone = NEW(arena, double, width), *y = NEW(arena, double, rows.row_count);
    float *column = NEW(arena, float, rows.row_count);
    Choice *best = NEW(arena, Choice, 1);
    TRY(job_memory(dataset->job));
    s.dataset.family = FAMILY_GAUSSIAN;
    for (int64_t i = 0; i < rows.row_count; i++)
        y[i] = dataset->y[subset_row(&rows, i)];
    for (int64_t j = 0; j < width; j++) {
        Smooth smooth = {.curve.segments = 4, .penalty = 1e-3};
        for (int64_t i = 0; i < rows.row_count; i++)
            column[i] = (float)dataset->x[subset_row(&rows, i) * width + j];
        smooth_fit(&(Response){y, rows.row_count, FAMILY_GAUSSIAN}, column, false, &smooth);
        alone[j] = -smooth.objective;
    }
    for (int i = 0; i < smaller(PATHS, width); i++) {
        const int64_t first = largest_at(alone, width);
        Choice found;
        alone[first] = -INFINITY;
        TRY(follow_path(&s, first, &found));
        if (i == 0 || found.criterion < best->criterion) *best = found;
        TRY(job_progress(dataset->job, "choosing columns", (i + 1.0) / PATHS));
    }
    spread(best, coefficients, width);
    *chosen = (Subset){rows.rows, best->columns, rows.row_count, best->count};
    return PLANTED_OK;
}
