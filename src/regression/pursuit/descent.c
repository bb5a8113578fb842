#include "regression/pursuit/descent.h"

#include "linalg/dense.h"
#include "regression/pursuit/linearisation.h"
#include "regression/pursuit/penalties.h"
#include "regression/solver/penalty.h"

/* Terms may be all but collinear, and float32 rounds the information by a tenth of this share. */
static const double jitter = 2e-6;

/* What holds a parameter still, in multiples of the largest information. */
static const double stiffness = 1e5;

/* The directions are damped as Levenberg and Marquardt do, by a share of their mean information. */
static const double first_damping = 1e-3, damping_min = 1e-7, damping_after_failure = 1e-2;
enum { DAMPING_FACTOR = 5, HALVINGS_MAX = 6, HOLDING_ROUNDS_MAX = 8 };

/* The tuning has settled once a step changes the degrees of freedom by less than this. */
static const double freedom_tolerance = 0.3;

/* A curve gets new knots once an end of its input has moved by this share of its range. */
static const double drift_max = 0.1;

/* The information is found again once the steps since have moved the fitted values by this many
 * standard deviations of the noise. It then changes by about as large a share. */
static const double stale_drift = 0.05;

/* An exact fit still needs a dispersion to divide by. Float32 leaves about this much. */
static const double dispersion_min = 1e-12;

typedef struct {
    Sum *sum, *trial;
    Tile *tile;
    int64_t size;
    Linearisation rows;
    double *system, *gradient, *step, *work;
    double lows[SUM_TERMS_MAX], highs[SUM_TERMS_MAX]; /* of the inputs, as last evaluated */
    double damping;
    double drift; /* since the information was found; see `stale_drift` */
} Descent;

static planted_status descent_begin(const Sum *sum, Descent *d) {
    Arena *arena = sum_job(sum)->scratch;
    const int64_t size = sum_layout(sum).size;
    *d = (Descent){sum_clone(sum),
                   sum_clone(sum),
                   tile_create(sum),
                   size,
                   linearisation_create(arena, size),
                   .system = NEW(arena, double, size *size),
                   NEW(arena, double, size),
                   NEW(arena, double, size),
                   NEW(arena, double, size + RIDGE_TERMS_MAX * sum_rank(sum)),
                   .damping = first_damping,
                   .drift = INFINITY};
    return job_memory(sum_job(sum));
}

static double largest_information(const Descent *d) {
    double largest = d->rows.information;
    for (int64_t i = 0; i < d->size; i++)
        largest = fmax(largest, d->rows.gram[i * d->size + i]);
    return largest;
}

static void hold_along(Descent *d, int64_t first, const double *way, int64_t count, double weight) {
    for (int64_t i = 0; i < count; i++)
        add_scaled(d->system + (first + i) * d->size + first, weight * way[i], way, count);
}

/* Nothing changes if the span turns within itself, a mixture grows, or one curve passes a constant
 * to another. */
static void hold_idle_moves(Descent *d, double weight) {
    const Sum *sum = d->sum;
    const Layout *layout = &d->tile->layout;
    const int64_t r = sum_rank(sum), indices = sum->indices;
    for (int64_t k = 0; k < indices * indices; k++)
        hold_along(d, k / indices * r, sum->span + k % indices * r, r, weight);
    for (int m = 0; m < sum->term_count; m++) {
        double masses[BAND_SIZE_MAX];
        const int64_t first = layout->curves[m], count = curve_size(&sum->terms[m].curve);
        if (m < sum->ridge_count)
            hold_along(d, layout->mixtures + m * indices, sum->terms[m].mixture, indices, weight);
        for (int64_t i = 0; i < count; i++)
            masses[i] = d->rows.gram[(first + i) * (d->size + 1)];
        normalise(masses, count);
        if (m > 0) hold_along(d, first, masses, count, weight);
    }
}

/* Sets `system` and `gradient`, and returns the objective. */
static double build_system(Descent *d, double damping) {
    const int64_t turns = d->tile->layout.effects;
    const double largest = largest_information(d), never_singular = 1e-11 * largest;
    double typical = 0;
    COPY(d->system, d->rows.gram, d->size * d->size);
    for (int64_t i = 0; i < turns; i++)
        typical += d->rows.gram[i * d->size + i] / (double)turns;
    for (int64_t i = 0; i < d->size; i++)
        d->system[i * d->size + i] += jitter * d->rows.gram[i * d->size + i] + never_singular +
                                      (i >= turns       ? 0
                                       : isinf(damping) ? stiffness * largest
                                                        : damping * typical);
    hold_idle_moves(d, stiffness * largest);
    return d->rows.deviance + add_sum_penalties(d->sum, d->system,
                                                COPY(d->gradient, d->rows.scores, d->size),
                                                d->work);
}

/* Measures the degrees of freedom and the dispersion, and updates the penalties. */
static void retune(Descent *d) {
    Sum *sum = d->sum;
    const Response *response = &sum->columns.sample->response;
    const FamilyTraits traits = family_traits(response->family);
    const double n = (double)sum->rows.count;
    build_system(d, 0);
    if (!cholesky(d->system, d->size)) return;
    cholesky_invert(d->system, d->size);
    sum->freedom = dot(d->system, d->rows.gram, d->size * d->size);
    for (int m = 0; m < sum->term_count; m++) {
        const int64_t first = d->tile->layout.curves[m] * d->size;
        sum->terms[m].freedom = dot(d->system + first, d->rows.gram + first,
                                    curve_size(&sum->terms[m].curve) * d->size) -
                                (m == 0);
    }
    sum->dispersion = fmax(dispersion_min, d->rows.pearson / fmax(1, n - sum->freedom));
    if (traits.is_discrete && !response->weights)
        sum->dispersion = traits.is_binary ? 1 : fmax(1, sum->dispersion);
    retune_sum(sum, d->system, d->rows.information / n, d->work);
}

/* Adds each difference that the step would turn the wrong way to those that are held at zero.
 * Returns whether there was one. */
static bool hold_reversals(const Descent *d, uint64_t *held) {
    bool found = false;
    for (int m = 0; m < d->sum->ridge_count; m++) {
        const SumTerm *term = d->sum->terms + m;
        const double *c = term->curve.coefficients, *change = d->step + d->tile->layout.curves[m];
        for (int i = 0; i + 1 < curve_size(&term->curve); i++) {
            if (held[m] >> i & 1 ||
                term->trend * (c[i + 1] + change[i + 1] - c[i] - change[i]) >= 0)
                continue;
            held[m] |= UINT64_C(1) << i;
            found = true;
        }
    }
    return found;
}

static void add_holds(Descent *d, const uint64_t *held) {
    const double weight = stiffness * largest_information(d);
    for (int m = 0; m < d->sum->ridge_count; m++) {
        const Curve *curve = &d->sum->terms[m].curve;
        const int64_t first = d->tile->layout.curves[m];
        Band band = {.size = curve_size(curve)};
        for (int i = 0; i + 1 < band.size; i++)
            if (held[m] >> i & 1)
                add_difference(curve->coefficients, i, weight, &band, d->gradient + first);
        add_band(&band, first, d->system, d->size);
    }
}

/* Sets `step`, and returns the objective before it, or NaN if the system is singular. */
static double propose(Descent *d, double damping) {
    uint64_t held[RIDGE_TERMS_MAX] = {0};
    for (int round = 1;; round++) {
        const double objective = build_system(d, damping);
        add_holds(d, held);
        if (!cholesky(d->system, d->size)) return NAN;
        cholesky_solve(d->system, d->size, COPY(d->step, d->gradient, d->size), 1);
        if (round == HOLDING_ROUNDS_MAX || !hold_reversals(d, held)) return objective;
    }
}

static void keep_trend(SumTerm *term) {
    double *c = term->curve.coefficients;
    for (int i = 1; i < curve_size(&term->curve); i++)
        if (term->trend * (c[i] - c[i - 1]) < 0) c[i] = c[i - 1];
}

/* The trial's objective. Every row counts as fitted, so its curves go straight on. */
static double try_step(Descent *d, double length) {
    Sum *trial = d->trial;
    Tile *tile = d->tile;
    sum_move(d->sum, d->step, length, trial, d->work);
    for (int m = 0; m < trial->term_count; m++) {
        keep_trend(trial->terms + m);
        trial->terms[m].curve.seen_low = d->highs[m] = -INFINITY;
        trial->terms[m].curve.seen_high = d->lows[m] = INFINITY;
    }
    tile_use(tile, trial);
    trial->deviance = 0;
    for (int64_t first = 0; first < trial->rows.count; first += TILE_ROWS) {
        tile_load(tile, &trial->rows, first);
        tile_evaluate(tile);
        for (int64_t i = 0; i < tile->count; i++) {
            trial->deviance += tile_deviance(tile, i, tile_row(tile, i).mean);
            for (int m = 0; m < trial->term_count; m++) {
                d->lows[m] = tile->cells[i][m] < d->lows[m] ? tile->cells[i][m] : d->lows[m];
                d->highs[m] = tile->cells[i][m] > d->highs[m] ? tile->cells[i][m] : d->highs[m];
            }
        }
    }
    return trial->deviance + add_sum_penalties(trial, NULL, NULL, d->work);
}

/* Takes the trial, and keeps its curves' knots on their inputs. */
static void accept(Descent *d) {
    sum_copy(d->trial, d->sum);
    for (int m = 0; m < d->sum->term_count; m++) {
        SumTerm *term = d->sum->terms + m;
        Curve moved = term->curve;
        span_index((const float[]){(float)d->lows[m], (float)d->highs[m]}, 2, &moved);
        if (fmax(fabs(moved.low - term->curve.low), fabs(moved.high - term->curve.high)) >
            drift_max * (moved.high - moved.low)) {
            curve_resample(&term->curve, &moved);
            term->curve = moved;
            d->drift = INFINITY;
            keep_trend(term);
        }
        term->curve.seen_low = fmin(d->lows[m], term->curve.low);
        term->curve.seen_high = fmax(d->highs[m], term->curve.high);
    }
}

/* Returns the gain, or 0 if no length of the step has one. */
static double take_step(Descent *d, bool holds_directions) {
    const double before = propose(d, holds_directions ? INFINITY : d->damping);
    for (int halvings = 0; halvings < HALVINGS_MAX && !isnan(before); halvings++) {
        const double after = try_step(d, ldexp(1, -halvings));
        if (!(after < before)) d->drift = INFINITY;
        if (halvings == 0 && !holds_directions)
            d->damping = after < before ? fmax(damping_min, d->damping / DAMPING_FACTOR)
                                        : fmax(damping_after_failure, d->damping * DAMPING_FACTOR);
        if (!(after < before)) continue;
        accept(d);
        return before - after;
    }
    return 0;
}

static void linearise(Descent *d, bool holds_directions) {
    const Renewal renewal = holds_directions         ? RENEWS_CURVES
                            : d->drift > stale_drift ? RENEWS_ALL
                                                     : RENEWS_NOTHING;
    tile_use(d->tile, d->sum);
    sum_linearise(d->tile, renewal, &d->rows);
    if (renewal != RENEWS_NOTHING) d->drift = renewal == RENEWS_ALL ? 0 : INFINITY;
}

planted_status sum_descend(Sum *sum, DescentControl control) {
    const Job *job = sum_job(sum);
    const ArenaBlock *mark = job->scratch->newest;
    Descent d;
    TRY(descent_begin(sum, &d));
    ZERO(d.step, d.size);
    try_step(&d, 0);
    accept(&d);
    for (int step = 0; step < control.max_steps; step++) {
        const double freedom = d.sum->freedom;
        const bool is_held = step < control.held_steps;
        linearise(&d, is_held);
        if (!is_held) retune(&d);
        const double gain = take_step(&d, is_held);
        d.drift += sqrt(gain / (d.sum->dispersion * (double)sum->rows.count));
        TRY(job_progress(job, "fitting the terms", (double)step / control.max_steps));
        if (step > control.held_steps && gain < control.tolerance * d.sum->dispersion &&
            fabs(d.sum->freedom - freedom) < freedom_tolerance * fmax(1, control.tolerance))
            break;
    }
    sum_copy(d.sum, sum);
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}

planted_status sum_information(const Sum *sum, double *matrix) {
    const Job *job = sum_job(sum);
    const ArenaBlock *mark = job->scratch->newest;
    Descent d;
    TRY(descent_begin(sum, &d));
    linearise(&d, false);
    build_system(&d, 0);
    COPY(matrix, d.system, d.size * d.size);
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}
