#include "regression/solver/newton.h"

#include "linalg/dense.h"
#include "linalg/vectors.h"
#include "regression/solver/ridge.h"
#include "regression/solver/truncated.h"

enum { TILE = 64 };
_Static_assert((int)SCATTERED == (int)BAND, "a row is scattered over its spline's basis");

/* Levenberg-Marquardt damping, as a share of the mean eigenvalue. It falls tenfold after a success
 * and rises tenfold after a failure, at once to a level that shortens the step noticeably. Six
 * failures take it past 1000, where the step is too short to matter. */
enum { ATTEMPTS_MAX = 6, DAMPING_FACTOR = 10 };
static const double first_damping = 1e-4, damping_min = 1e-7, damping_after_failure = 3e-2;

/* Rows of the workspace are padded to the widest vector. */
static int64_t pitch_of(const Sample *sample) {
    return round_up(parameter_count(sample), 16);
}

static int64_t sums_size(const Sample *sample) {
    return (parameter_count(sample) + 1 + BAND_SIZE_MAX) * pitch_of(sample);
}

planted_status newton_create(const Sample *sample, Newton *newton) {
    Arena *arena = sample->job->scratch;
    const int64_t r = parameter_count(sample), wide = r + BAND_SIZE_MAX + 1,
                  linear_rows = sample->linear.rank ? sample->response.rows : 0;
    const Stripes stripes = cut_gram_stripes(sample->job, sample->response.rows, r);
    const int64_t threads = stripes.threads;
    *newton = (Newton){sample,
                       NEW(arena, float, sample->response.rows),
                       sample->response,
                       .parameters = NEW(arena, float, r),
                       .linear_values = NEW(arena, float, linear_rows),
                       .stripes = stripes,
                       .jacobians = NEW(arena, float, linear_rows ? threads *TILE *r : 0),
                       .tiles = NEW(arena, float, threads *TILE *pitch_of(sample)),
                       .sums = NEW(arena, float, threads *sums_size(sample)),
                       .offsets = NEW(arena, double, linear_rows),
                       .information = NEW(arena, double, wide *r),
                       .system = NEW(arena, double, r *r),
                       .step = NEW(arena, double, r),
                       .damping = first_damping,
                       .truncated = truncated_create(sample)};
    TRY(job_memory(sample->job));
    newton->gradient = newton->information + r * r;
    newton->coupling = newton->gradient + r;
    if (linear_rows) newton->response.offsets = newton->offsets;
    return PLANTED_OK;
}

void newton_project(Newton *newton, const double *parameters) {
    const Sample *s = newton->sample;
    const Rows rows = sample_rows(s),
               linear = {s->linear.z, rows.count, s->linear.rank, s->linear.rank};
    for (int64_t k = 0; k < parameter_count(s); k++)
        newton->is_projected &= newton->parameters[k] == (float)parameters[k];
    if (newton->is_projected) return;
    newton->is_projected = true;
    narrow(newton->parameters, parameters, parameter_count(s));
    if (rows.width) sample_project(s, newton->parameters, newton->index);
    if (linear.width == 0) return;
    kernels()->dot_rows(&linear, NULL, newton->parameters + rows.width, newton->linear_values);
    for (int64_t i = 0; i < rows.count; i++)
        newton->offsets[i] = offset_of(&s->response, i) + newton->linear_values[i];
}

double squared_coefficients(const Sample *s, const double *direction) {
    double sum = 0;
    for (int64_t k = 0; k < s->x.rank; k++)
        sum += square(direction[k]) / s->x.variances[k];
    return sum;
}

void newton_fit_curve(Newton *newton, Candidate *candidate, bool tune) {
    newton_project(newton, candidate->direction);
    candidate->smooth.ridge =
        candidate->ridge > 0
            ? candidate->ridge * squared_coefficients(newton->sample, candidate->direction)
            : 0;
    smooth_fit(&newton->response, newton->index, tune, &candidate->smooth);
}

/* A row of J is slope x z, and then the linear components. Without those, z stands in for J, and
 * the slope goes into the row's weights. Adds a tile's J'WJ, J'score and B'WJ, in that order, to
 * `sums`. */
static void linearise_tile(Newton *newton, const Curve curve, int64_t first, int64_t count,
                           int64_t thread) {
    const Sample *s = newton->sample;
    const Response response = newton->response;
    const int64_t r = parameter_count(s), rank = s->x.rank, q = s->linear.rank, pitch = pitch_of(s);
    float *jacobian = q ? newton->jacobians + thread * TILE * r : NULL,
          *tile = newton->tiles + thread * TILE * pitch,
          *sums = newton->sums + thread * sums_size(s);
    const Rows rows = {q ? jacobian : s->x.z + first * r, count, r, r};
    Scatter plans[TILE];
    float scores[TILE];
    for (int64_t i = 0; i < count; i++) {
        const CurvePoint point = curve_at(&curve, newton->index[first + i]);
        const RowFit fit = row_fit(&response, first + i, point.value);
        const double scale = q ? 1 : point.slope;
        plans[i] = plan_row(&point, fit.information, scale);
        scores[i] = (float)(scale * fit.score);
        if (q == 0) continue;
        scale_f32(jacobian + i * r, point.slope, s->x.z + (first + i) * rank, rank);
        COPY(jacobian + i * r + rank, s->linear.z + (first + i) * q, q);
    }
    kernels()->add_rows(&rows, NULL, scores, sums + r * pitch);
    kernels()->scatter_rows(&rows, plans, tile, sums + (r + 1) * pitch, pitch);
    multiply((Product){r, r, count, transposed(rows.data, r), by_rows(tile, pitch), .out = sums,
                       .out_stride = pitch, .accumulate = true, .lower = true},
             1);
}

typedef struct {
    Newton *newton;
    const Curve *curve;
    int64_t wide; /* the rows of the sums that this curve uses */
} Linearisation;

static void linearise_stripe(void *context, Stripe stripe) {
    const Linearisation *l = context;
    const Sample *s = l->newton->sample;
    ZERO(l->newton->sums + stripe.thread * sums_size(s), l->wide * pitch_of(s));
    for (int64_t done = 0; done < stripe.count; done += TILE)
        linearise_tile(l->newton, *l->curve, stripe.first + done,
                       smaller(TILE, stripe.count - done), stripe.thread);
}

static void gather_stripe(void *context, Stripe stripe) {
    const Linearisation *l = context;
    const Sample *s = l->newton->sample;
    const int64_t r = parameter_count(s), pitch = pitch_of(s);
    const float *sums = l->newton->sums + stripe.thread * sums_size(s);
    for (int64_t i = 0; i < l->wide; i++)
        for (int64_t j = 0; j < r; j++)
            l->newton->information[i * r + j] += sums[i * pitch + j];
}

static void couple_by_ridge(Newton *newton, const Candidate *candidate) {
    const Sample *s = newton->sample;
    const Curve *curve = &candidate->smooth.curve;
    double pulls[BAND_SIZE_MAX];
    ridge_pulls(s, candidate, pulls);
    for (int i = 0; i < curve_size(curve); i++)
        for (int64_t k = 0; k < s->x.rank; k++)
            newton->coupling[i * parameter_count(s) + k] -=
                pulls[i] * candidate->direction[k] / s->x.variances[k];
}

void newton_linearise(Newton *newton, const Candidate *candidate) {
    const int64_t r = parameter_count(newton->sample), size = curve_size(&candidate->smooth.curve),
                  wide = r + 1 + size;
    newton->is_formed = true;
    ZERO(newton->information, wide * r);
    stripes_run(&newton->stripes, linearise_stripe, gather_stripe,
                &(Linearisation){newton, &candidate->smooth.curve, wide});
    mirror_lower(newton->information, r);
    if (candidate->ridge > 0) couple_by_ridge(newton, candidate);
    band_forward(&candidate->smooth.factor, newton->coupling, r);
    matrix_product(r, r, size, -1, newton->coupling, TRANSPOSED, newton->coupling, AS_IS, 1,
                   newton->information);
}

/* Makes a symmetric matrix P A P, for P = I - v v', where v is a unit vector in the first `rank`
 * coordinates. */
static void project_to_tangent(double *matrix, int64_t size, const double *v, int64_t rank,
                               double *image) {
    for (int64_t i = 0; i < size; i++)
        image[i] = dot(matrix + i * size, v, rank);
    add_scaled(image, -dot(image, v, rank) / 2, v, rank);
    for (int64_t i = 0; i < size; i++) {
        if (i < rank) add_scaled(matrix + i * size, -v[i], image, size);
        add_scaled(matrix + i * size, -image[i], v, rank);
    }
}

double newton_factor(Newton *newton, const Candidate *candidate, double damping) {
    const int64_t r = parameter_count(newton->sample), rank = newton->sample->x.rank;
    const double *v = candidate->direction;
    double typical = 1e-12, *system = COPY(newton->system, newton->information, r * r);
    for (int64_t i = 0; i < rank; i++) { /* it stays positive even where the curve is flat */
        typical += fabs(system[i * r + i]) / (double)rank;
        system[i * r + i] += ridge_on(newton->sample, candidate, i);
    }
    project_to_tangent(system, r, v, rank, newton->step);
    if (rank == 1) typical = 1;
    for (int64_t i = 0; i < r; i++) {
        if (i < rank) add_scaled(system + i * r, typical * v[i], v, rank);
        system[i * r + i] += damping * (i < rank ? typical : fabs(system[i * r + i]) + 1e-12);
    }
    return cholesky(system, r) ? typical : 0;
}

static void set_tangent_gradient(Newton *newton, const Candidate *from) {
    const Sample *s = newton->sample;
    double *step = newton->step;
    for (int64_t i = 0; i < parameter_count(s); i++)
        step[i] = newton->gradient[i] - ridge_on(s, from, i) * from->direction[i];
    add_scaled(step, -dot(step, from->direction, s->x.rank), from->direction, s->x.rank);
}

/* Sets `step`. False if the system is singular. */
static bool solve(Newton *newton, const Candidate *from) {
    if (!newton->is_formed) {
        set_tangent_gradient(newton, from);
        if (truncated_solve(newton, from)) return true;
        newton_project(newton, from->direction);
        newton_linearise(newton, from);
    }
    if (newton_factor(newton, from, newton->damping) == 0) return false;
    set_tangent_gradient(newton, from);
    cholesky_solve(newton->system, parameter_count(newton->sample), newton->step, 1);
    return true;
}

/* Leaves the new parameters in `step`, and returns the gain that the quadratic model predicts, or
 * NaN if the system is singular. */
static double propose(Newton *newton, const Candidate *from) {
    const Sample *s = newton->sample;
    const int64_t r = parameter_count(s), rank = s->x.rank;
    double *step = newton->step, predicted = 0;
    if (!solve(newton, from)) return NAN;
    for (int64_t i = 0; i < r; i++)
        predicted += step[i] * (newton->gradient[i] - ridge_on(s, from, i) * from->direction[i]);
    add_scaled(step, 1, from->direction, r);
    normalise(step, rank);
    return predicted;
}

/* A lone component's direction cannot turn. */
static bool has_parameters(const Sample *sample) {
    return sample->x.rank > 1 || sample->linear.rank > 0;
}

double newton_step(Newton *newton, Candidate *candidate, double tolerance) {
    const double negligible = 0.1 * tolerance, before = candidate->smooth.objective;
    if (!has_parameters(newton->sample)) return 0;
    newton->is_formed = false;
    (newton->truncated && !newton->needs_full_steps ? truncated_linearise
                                                    : newton_linearise)(newton, candidate);
    for (int attempt = 0; attempt < ATTEMPTS_MAX; attempt++) {
        const double predicted = propose(newton, candidate);
        if (predicted < negligible * before) break;
        Candidate trial = {newton->step, candidate->smooth, candidate->ridge};
        if (!isnan(predicted)) newton_fit_curve(newton, &trial, false);
        if (!isnan(predicted) && trial.smooth.objective < before) {
            COPY(candidate->direction, trial.direction, parameter_count(newton->sample));
            candidate->smooth = trial.smooth;
            newton->damping = fmax(newton->damping / DAMPING_FACTOR, damping_min);
            return 1 - trial.smooth.objective / before;
        }
        newton->damping = fmax(newton->damping * DAMPING_FACTOR, damping_after_failure);
    }
    newton->damping = first_damping;
    newton_project(newton, candidate->direction);
    return 0;
}

planted_status newton_descend(Newton *newton, Candidate *candidate, NewtonControl control) {
    /* The best penalty moves most in the first steps, and is chosen less often after them. */
    enum { TUNING_PERIOD = 5 };
    newton->damping = first_damping;
    newton_fit_curve(newton, candidate, control.tune);
    for (int step = 0; step < control.max_steps && has_parameters(newton->sample) &&
                       isfinite(candidate->smooth.objective);
         step++) {
        const double gain = newton_step(newton, candidate, control.tolerance);
        if (control.tune && gain > 0 && (step < TUNING_PERIOD || step % TUNING_PERIOD == 0))
            newton_fit_curve(newton, candidate, true);
        if (gain < control.tolerance) break;
        TRY(job_poll(newton->sample->job));
    }
    return PLANTED_OK;
}

/* Each tangent direction counts 1, less the ridge's share of its precision. */
double newton_freedom(Newton *newton, const Candidate *candidate) {
    const double jitter = 1e-6, *v = candidate->direction;
    const int64_t r = parameter_count(newton->sample), rank = newton->sample->x.rank;
    if (candidate->ridge > 0 && newton->truncated && !newton->is_formed)
        return truncated_freedom(newton, candidate);
    double freedom = (double)(rank - 1), *inverse = newton->information;
    const double along = candidate->ridge > 0 ? newton_factor(newton, candidate, jitter) : 0;
    if (along == 0) return freedom;
    ZERO(inverse, r * r);
    for (int64_t i = 0; i < rank; i++) {
        add_scaled(inverse + i * r, -v[i], v, rank);
        inverse[i * r + i] += 1;
    }
    cholesky_solve(newton->system, r, inverse, rank);
    for (int64_t i = 0; i < rank; i++)
        freedom -= inverse[i * r + i] * ridge_on(newton->sample, candidate, i);
    return fmax(0, freedom);
}

/* Along the direction itself, the information is that of the curve's scale. */
double newton_complexity(Newton *newton, const Candidate *candidate) {
    const Sample *s = newton->sample;
    const int64_t r = parameter_count(s);
    const double jitter = 1e-6;
    double along = (double)s->response.rows * candidate->smooth.steepness, sum = 0;
    newton_linearise(newton, candidate);
    const double filler = newton_factor(newton, candidate, jitter);
    if (filler == 0) return INFINITY;
    for (int64_t i = 0; i < s->x.rank; i++) {
        along += ridge_on(s, candidate, i) * square(candidate->direction[i]);
        sum += log(square(newton->system[i * r + i]) / ridge_on(s, candidate, i));
    }
    return sum + log(along / filler);
}
