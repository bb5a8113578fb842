#include "spike/noise/diagnostics.h"

#include "linalg/vectors.h"
#include "special/tails.h"
#include "spike/data/visit.h"
#include "spike/noise/neighbours.h"

/* The autocorrelations that are tested, and the nearest of them, which in an image are the adjacent
 * pixels. The test is valid for any counts, which decide only where it has power. */
enum { LAGS = SUCCESSIVE_LAGS, NEAR_LAGS = 4 };

/* Events are rare if a row has fewer than this many, in under a tenth of its cells. With 8, one row
 * in 3,000 has none. Such rows look quiet and alike, which must not be taken for uneven or
 * dependent rows. */
enum { RARE_EVENTS_MAX = 8 };
static const double rare_kurtosis_min = 10;

/* With fewer columns than the first count, a row's variance has an error above 35%. With fewer than
 * the second, the longest lag would reach over half the row. */
enum { LEVEL_COLUMNS_MIN = 16, ORDER_COLUMNS_MIN = 2 * LAGS };

/* A correlation r between successive rows raises the variance of their mean by about 2 r. At this
 * r, a two-sided test at 5% rejects 6.2% of the time. */
static const double row_correlation_max = 0.05;

/* A component that is taken out leaves a positive correlation only if its scores alternate from row
 * to row, as in a design of a few conditions. */
enum { ALTERNATING_MAX = 4 };

/* The kurtosis and the rows' correlation must pass this many standard errors. A normal would need
 * 3.3 at `model_test_level`, but their sampling distributions have longer tails. */
static const double standard_errors_min = 4;

/* The normal tail is worked out only above this score; no row below it could be significant. */
static const double loud_score_min = 3;

/* In few rows the bound on a leverage would pass 1. A row with half of a component is always too
 * much. */
static const double influential_leverage_max = 0.5;

/* The sums of the pass, over weighted rows. FOURTH_POWERS_IN_ROWS scales each row to variance 1
 * instead. The products do not, because in skewed noise that would bias them. */
enum {
    ROWS,
    CELLS,
    ENERGY,
    FOURTH_POWERS,
    FOURTH_POWERS_IN_ROWS,
    PAIR_VARIANCE,
    NEIGHBOUR_SQUARES,
    ROW_PAIRS,
    ROW_COSINES,
    INFLUENTIAL_ROWS,
    PRODUCTS,
    SUMS = PRODUCTS + LAGS
};

typedef struct {
    const Samples *samples;
    const Whitener *whitener;
    const Components *components;
    Rows removed;
    int lag_count;
    int64_t padding; /* zeros on each side of a row: whole vectors, and at least the longest lag */
    int32_t picks[LAGS]; /* where each lagged copy starts in the padded row */
    double freedom, scale, complete_row_freedom, influential_leverage;
    double *levels, *row_freedoms; /* `row_freedoms` are the rows' residual degrees of freedom */
} Task;

/* The energy that noise of level 1 would leave in the row. A missing cell that holds zero leaves
 * none, and the rest of its column was scaled up to make that good. */
static double row_freedom(const Task *task, const DataMatrix *data, int64_t row) {
    double residual_freedom = task->complete_row_freedom;
    if (!has_zeroed_cells(data)) return residual_freedom;
    for (int64_t at = data->missing.starts[row]; at < data->missing.starts[row + 1]; at++)
        if (data->energies[data->missing.columns[at]] > 0)
            residual_freedom -= 1 / data->presence[data->missing.columns[at]];
    return residual_freedom;
}

/* Returns the row's leverage: the share of its noise that went into the mean and the components. */
static double remove_components(const Task *task, const DataMatrix *data, int64_t row, float *white,
                                double *sums) {
    const double weight = data_weight(data, row);
    double leverage = data->centered ? weight / (double)data->kept_rows : 0;
    float scores[FACTORS_MAX];
    kernels()->dot_rows(&task->removed, NULL, white, scores);
    for (int64_t k = 0; k < task->removed.count; k++) {
        const double own = weight * square(task->scale * scores[k]) /
                           (task->freedom * task->components->values[k]);
        leverage += own;
        sums[INFLUENTIAL_ROWS] += own > task->influential_leverage;
        scores[k] = -scores[k];
    }
    kernels()->add_rows(&task->removed, NULL, scores, white);
    return fmin(leverage, leverage_max);
}

/* `unit` has level 1, and stands for a row of this level. */
static void add_products(const Task *task, const float *unit, double level, float *squares,
                         double *sums) {
    const int64_t n = task->samples->length, first_lag = task->padding - task->picks[0];
    float products[LAGS];
    if (task->samples->shape.axes == 1)
        kernels()->autocorrelate(unit, n, products);
    else
        kernels()->dot_rows(&(Rows){unit - task->padding, task->lag_count, n, 1}, task->picks, unit,
                            products);
    for (int l = 0; l < task->lag_count; l++)
        sums[PRODUCTS + l] += level * products[l];
    times_f32(squares, unit, unit, n);
    const double fourth_powers = dot_f32(squares, squares, n);
    sums[FOURTH_POWERS_IN_ROWS] += fourth_powers;
    sums[FOURTH_POWERS] += square(level) * fourth_powers;
    sums[PAIR_VARIANCE] += square(level);
    sums[NEIGHBOUR_SQUARES] += square(level) * dot_f32(squares, squares + first_lag, n - first_lag);
}

/* The scratch has room for a row's squares, and then for two rows between zeros. */
enum { SCRATCH_ROWS = 3 };

static int64_t scratch_pitch(const Task *task) {
    return round_up(task->samples->length, 16) + task->padding;
}

static void diagnose_tile(const void *context, const Tile *tile) {
    const Task *task = context;
    const int64_t n = task->samples->length;
    const double active_count = (double)task->samples->active_count;
    const float *previous = NULL;
    for (int64_t i = 0, row = tile->first; i < tile->count; i++, row++) {
        float *white = tile->scratch + (1 + i % 2) * scratch_pitch(task);
        whiten(task->whitener, tile->rows + i * n, white);
        const double leverage = remove_components(task, tile->data, row, white, tile->sums),
                     energy = dot_f32(white, white, n),
                     residual_freedom = row_freedom(task, tile->data, row);
        const bool counts = energy > 1e-30 && residual_freedom >= 1;
        task->row_freedoms[row] = counts ? residual_freedom : 0;
        task->levels[row] =
            counts ? energy * square(task->scale) / residual_freedom / (1 - leverage) : 0;
        if (counts) {
            scale_f32(white, sqrt(residual_freedom / energy), white, n);
            const double level =
                data_weight(tile->data, row) * square(task->scale) * energy / residual_freedom;
            add_products(task, white, level, tile->scratch, tile->sums);
            tile->sums[ROWS]++;
            tile->sums[ENERGY] += level * residual_freedom;
            tile->sums[CELLS] += residual_freedom;
            tile->sums[ROW_PAIRS] += previous != NULL;
            if (previous) tile->sums[ROW_COSINES] += dot_f32(previous, white, n) / active_count;
        }
        previous = counts ? white : NULL;
    }
}

static double complete_row_freedom(const Samples *s, const DataMatrix *data, int removed) {
    double residual_freedom = (double)(s->active_count - removed);
    for (int64_t j = 0; has_zeroed_cells(data) && j < s->length; j++)
        if (data->energies[j] > 0) residual_freedom += 1 / data->presence[j] - 1;
    return fmax(1, residual_freedom);
}

/* Each lag's autocorrelation gives a standard normal score. Three tests are joined by Bonferroni's
 * rule: the sum of their squares (Box and Pierce), which sees any pattern, and their sums over all
 * lags and over the nearest, which see the weak positive correlation that resembles a smooth
 * spike. */
static bool is_correlated(const Task *task, const double *sums) {
    const Samples *s = task->samples;
    const int64_t n = s->length;
    const double rows = sums[ROWS],
                 inflation = (double)(s->sets[DATA].kept_rows + s->sets[BACKGROUND].kept_rows) /
                             fmax(1, task->freedom - (double)task->removed.count);
    double squares = 0, all = 0, near = 0;
    for (int l = 0; l < task->lag_count; l++) {
        const int64_t lag = task->padding - task->picks[l];
        double product = sums[PRODUCTS + l];
        for (int64_t k = 0; k < task->removed.count;
             k++) { /* put back the noise that went with each */
            const float *v = task->removed.data + k * n;
            product += rows * task->components->noise_parts[k] * dot_f32(v, v + lag, n - lag);
        }
        const double pairs = sums[PAIR_VARIANCE] * dot_f32(s->active, s->active + lag, n - lag),
                     z = product /
                         sqrt(inflation * fmax(1e-100, fmax(pairs, sums[NEIGHBOUR_SQUARES])));
        squares += square(z);
        all += z;
        near += l < NEAR_LAGS ? z : 0;
    }
    const double p = fmin(chi_squared_tail(squares, task->lag_count),
                          normal_tail(fmax(all / sqrt(task->lag_count), near / sqrt(NEAR_LAGS))));
    return s->active_count >= ORDER_COLUMNS_MIN && 3 * p < model_test_level;
}

static void judge_cells(const Task *task, const double *sums, Diagnostics *diagnostics) {
    const double cells = fmax(1, sums[CELLS]), pairs = fmax(1, sums[ROW_PAIRS]),
                 active_count = (double)task->samples->active_count;
    const DataMatrix *data = &task->samples->sets[DATA];
    const double seen =
        has_zeroed_cells(data) ? 1 - data->missing.share : 1; /* zeros are no tail */
    const double kurtosis_error = sqrt(24 / cells);           /* of a normal sample */
    diagnostics->influential_row = sums[INFLUENTIAL_ROWS] > 0;
    diagnostics->correlated = is_correlated(task, sums);
    diagnostics->kurtosis =
        seen * sums[FOURTH_POWERS_IN_ROWS] / cells * (active_count + 2) / active_count;
    diagnostics->heavy_tails = diagnostics->kurtosis - normal_kurtosis >
                               fmax(excess_kurtosis_max, standard_errors_min * kurtosis_error);
    /* A row with k equal events among n cells has a kurtosis of about n/k. */
    diagnostics->rare_events =
        diagnostics->kurtosis > fmax(active_count / RARE_EVENTS_MAX, rare_kurtosis_min);
    /* A row that one cell dominates hides that cell's size in its own level. */
    if (diagnostics->heavy_tails)
        diagnostics->kurtosis =
            fmax(diagnostics->kurtosis, seen * sums[FOURTH_POWERS] * cells / square(sums[ENERGY]));
    diagnostics->row_correlation = sums[ROW_COSINES] / pairs;
    /* Taking out the mean, and each component, correlates the rows by up to 1/rows. The rows are
     * seen without their dither, so they fill only that share of the dimensions which their level
     * shows. */
    const int64_t removed = diagnostics->row_correlation < 0
                                ? task->removed.count
                                : smaller(task->removed.count, ALTERNATING_MAX);
    diagnostics->dependent_rows =
        !diagnostics->rare_events &&
        fabs(diagnostics->row_correlation) - (1 + (double)removed) / (double)data->kept_rows >
            fmax(row_correlation_max,
                 standard_errors_min /
                     sqrt(pairs * active_count * (data->dither.levels ? sums[ENERGY] / cells : 1)));
}

static planted_status average_levels(const Samples *s, Diagnostics *diagnostics) {
    enum { FREEDOM, LEVEL, LOG_LEVEL, COUNT };
    double sums[COUNT] = {0};
    for (int set = 0; set < s->set_count; set++) {
        for (int64_t i = 0; i < s->sets[set].matrix.rows; i++) {
            if (diagnostics->freedoms[set][i] == 0) continue;
            sums[FREEDOM] += diagnostics->freedoms[set][i];
            sums[LEVEL] += diagnostics->freedoms[set][i] * diagnostics->levels[set][i];
            sums[LOG_LEVEL] += diagnostics->freedoms[set][i] * log(diagnostics->levels[set][i]);
        }
        if (set == DATA) TRY(data_sum(s->job, &s->sets[DATA], sums, COUNT));
    }
    diagnostics->mean_level = sums[LEVEL] / fmax(1, sums[FREEDOM]);
    diagnostics->geometric_level = exp(sums[LOG_LEVEL] / fmax(1, sums[FREEDOM]));
    return PLANTED_OK;
}

/* A level is nearly chi-squared, so its cube root is nearly normal (Wilson and Hilferty). */
static planted_status judge_levels(const Samples *s, double rows, Diagnostics *diagnostics) {
    enum { SQUARES, SPREAD, LOUD_ROWS, COUNT };
    /* Heavy tails spoil that approximation, so by convention the level is then squared. The two
     * tests, of the loudest row and of all rows, each get half of it. */
    const double level = diagnostics->heavy_tails ? square(model_test_level) : model_test_level;
    double sums[COUNT] = {0};
    TRY(average_levels(s, diagnostics));
    for (int set = 0; set < s->set_count; set++) {
        for (int64_t i = 0; i < s->sets[set].matrix.rows; i++) {
            if (diagnostics->freedoms[set][i] == 0) continue;
            const double ratio = diagnostics->levels[set][i] / diagnostics->mean_level,
                         variance =
                             fmax(2, diagnostics->kurtosis - 1) / diagnostics->freedoms[set][i] /
                             (has_zeroed_cells(&s->sets[set]) ? 1 - s->sets[set].missing.share : 1),
                         z = (cbrt(ratio) - 1 + variance / 9) / sqrt(variance / 9);
            sums[SQUARES] += square(z);
            sums[SPREAD] += square(ratio - 1) - variance;
            sums[LOUD_ROWS] += z > loud_score_min && 2 * rows * normal_tail(z) < level;
        }
        if (set == DATA) TRY(data_sum(s->job, &s->sets[DATA], sums, COUNT));
    }
    const bool can_tell = s->active_count >= LEVEL_COLUMNS_MIN && rows > 2;
    diagnostics->level_spread = sums[SPREAD] / fmax(1, rows);
    diagnostics->loud_row = can_tell && sums[LOUD_ROWS] > 0;
    diagnostics->uneven_rows =
        !diagnostics->rare_events &&
        (diagnostics->loud_row ||
         (can_tell && 2 * chi_squared_tail(sums[SQUARES], rows - 1) < level));
    return PLANTED_OK;
}

planted_status diagnostics_create(const Samples *s, Diagnostics *diagnostics) {
    *diagnostics = (Diagnostics){.kurtosis = normal_kurtosis};
    for (int set = 0; set < s->set_count; set++) {
        diagnostics->levels[set] = NEW(s->job->scratch, double, s->sets[set].matrix.rows);
        diagnostics->freedoms[set] = NEW(s->job->scratch, double, s->sets[set].matrix.rows);
    }
    return job_memory(s->job);
}

planted_status diagnose_noise(Samples *s, const Whitener *whitener, const Components *components,
                              int removed, Diagnostics *diagnostics) {
    const Job *job = s->job;
    const int64_t n = s->length;
    const Neighbours neighbours = neighbours_of(&s->shape, LAGS);
    Task task = {s,
                 whitener,
                 components,
                 {removed ? components->vectors : NULL, removed, n, n},
                 neighbours.count,
                 .padding = LAG_MARGIN,
                 .freedom = selection_freedom(s, all_sets(s))};
    for (int l = 0; l < task.lag_count; l++)
        task.padding = larger(task.padding, round_up(neighbours.lags[l], 16));
    for (int l = 0; l < task.lag_count; l++)
        task.picks[l] = (int32_t)(task.padding - neighbours.lags[l]);
    /* The largest of N squared normals passes 2 log(N / level) with a chance below the level, and
     * their sum is about N. */
    task.influential_leverage =
        fmin(influential_leverage_max, 2 * log(task.freedom / model_test_level) / task.freedom);
    double sums[SUMS] = {0};
    for (int set = 0; set < s->set_count; set++) {
        task.scale = set_scale(s, set);
        task.complete_row_freedom = complete_row_freedom(s, &s->sets[set], removed);
        task.levels = diagnostics->levels[set];
        task.row_freedoms = ZERO(diagnostics->freedoms[set], s->sets[set].matrix.rows);
        TRY(data_visit(job, &s->sets[set],
                       &(Visitor){diagnose_tile, &task, SCRATCH_ROWS * scratch_pitch(&task),
                                  .sum_count = SUMS, .cells_max = diagnostics->cells_max,
                                  .without_dither = true},
                       sums));
    }
    judge_cells(&task, sums, diagnostics);
    return judge_levels(s, sums[ROWS], diagnostics);
}
