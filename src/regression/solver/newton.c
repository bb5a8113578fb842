#include "regression/solver/newton.h"

#include "linalg/dense.h"
#include "linalg/vectors.h"

enum { TILE = 64, FLOAT_ROWS = 1024 /* summed in float32 */ };
_Static_assert((int)SCATTERED == (int)BAND, "a row is scattered over its spline's basis");

/* Levenberg-Marquardt damping, as a share of the mean eigenvalue. It falls tenfold after a success
 * and rises tenfold after a failure, at once to a level that shortens the step noticeably. Six
 * failures take it past 1000, where the step is too short to matter. */
enum { ATTEMPTS_MAX = 6, DAMPING_FACTOR = 10 };
static const double first_damping = 1e-4, damping_min = 1e-7, damping_after_failure = 3e-2;

/* Rows of the workspace are padded to the widest vector. */
static int64_t pitch_of(const Sample *sample) {
    return round_up(sample->rank, 16);
}

planted_status newton_create(const Sample *sample, Newton *newton) {
    Arena *arena = sample->job->scratch;
    const int64_t r = sample->rank, wide = r + BAND_SIZE_MAX + 1;
    *newton = (Newton){sample,
                       NEW(arena, float, sample->response.rows),
                       NULL,
                       NEW(arena, float, r),
                       NEW(arena, float, TILE *pitch_of(sample)),
                       NEW(arena, float, wide *pitch_of(sample)),
                       .information = NEW(arena, double, wide *r),
                       .system = NEW(arena, double, r *r),
                       .step = NEW(arena, double, r)};
    TRY(job_memory(sample->job));
    newton->gradient = newton->information + r * r;
    newton->coupling = newton->gradient + r;
    return PLANTED_OK;
}

void newton_project(Newton *newton, const double *direction) {
    const Rows rows = sample_rows(newton->sample);
    bool is_known = newton->projected == rows.data;
    for (int64_t k = 0; k < rows.width; k++)
        is_known &= newton->direction_f32[k] == (float)direction[k];
    if (is_known) return;
    newton->projected = rows.data;
    narrow(newton->direction_f32, direction, rows.width);
    kernels()->dot_rows(&rows, NULL, newton->direction_f32, newton->index);
}

void newton_fit_curve(Newton *newton, Candidate *candidate, bool tune) {
    newton_project(newton, candidate->direction);
    smooth_fit(&newton->sample->response, newton->index, tune, &candidate->smooth);
}

/* J has the rows slope * z. Adds a tile's J'WJ, J'score and B'WJ, in that order, to `sums`. */
static void linearise_tile(Newton *newton, const Curve curve, int64_t first, int64_t count) {
    const Sample *s = newton->sample;
    const Family family = s->response.family;
    const int64_t r = s->rank, pitch = pitch_of(s);
    const Rows z = {s->z + first * r, count, r, r};
    Scatter plans[TILE];
    float scores[TILE];
    for (int64_t i = 0; i < count; i++) {
        const CurvePoint point = curve_at(&curve, newton->index[first + i]);
        const double mean = family_mean(family, point.value),
                     weighted_slope = family_weight(family, mean) * point.slope;
        plans[i] = (Scatter){.scale = (float)(weighted_slope * point.slope), .first = point.first};
        for (int k = 0; k < BAND; k++)
            plans[i].weights[k] = (float)(weighted_slope * point.basis[k]);
        scores[i] = (float)(point.slope * family_score(family, s->response.y[first + i], mean));
    }
    kernels()->add_rows(&z, NULL, scores, newton->sums + r * pitch);
    kernels()->scatter_rows(&z, plans, newton->tile, newton->sums + (r + 1) * pitch, pitch);
    multiply((Product){r, r, count, transposed(z.data, r), by_rows(newton->tile, pitch),
                       .out = newton->sums, .out_stride = pitch, .accumulate = true, .lower = true},
             1);
}

void newton_linearise(Newton *newton, const Candidate *candidate) {
    const Sample *s = newton->sample;
    const int64_t n = s->response.rows, r = s->rank, pitch = pitch_of(s),
                  size = candidate->smooth.curve.segments + 3, wide = r + 1 + size;
    ZERO(newton->information, wide * r);
    for (int64_t first = 0; first < n;) {
        ZERO(newton->sums, wide * pitch);
        for (const int64_t end = smaller(n, first + FLOAT_ROWS); first < end; first += TILE)
            linearise_tile(newton, candidate->smooth.curve, first, smaller(TILE, n - first));
        for (int64_t i = 0; i < wide; i++)
            for (int64_t j = 0; j < r; j++)
                newton->information[i * r + j] += newton->sums[i * pitch + j];
    }
    mirror_lower(newton->information, r);
    band_forward(&candidate->smooth.factor, newton->coupling, r);
    matrix_product(r, r, size, -1, newton->coupling, TRANSPOSED, newton->coupling, AS_IS, 1,
                   newton->information);
}

static double ridge_on(const Sample *s, const Candidate *candidate, int64_t component) {
    return (double)s->response.rows * candidate->ridge / s->variances[component];
}

/* Makes a symmetric matrix P A P, for P = I - v v' and a unit vector v. */
static void project_to_tangent(double *matrix, const double *v, int64_t r, double *image) {
    for (int64_t i = 0; i < r; i++)
        image[i] = dot(matrix + i * r, v, r);
    add_scaled(image, -dot(image, v, r) / 2, v, r);
    for (int64_t i = 0; i < r; i++) {
        add_scaled(matrix + i * r, -v[i], image, r);
        add_scaled(matrix + i * r, -image[i], v, r);
    }
}

double newton_factor(Newton *newton, const Candidate *candidate, double damping) {
    const int64_t r = newton->sample->rank;
    const double *v = candidate->direction;
    double typical = 1e-12; /* positive even where the curve is flat */
    COPY(newton->system, newton->information, r * r);
    for (int64_t i = 0; i < r; i++) {
        typical += fabs(newton->information[i * r + i]) / (double)r;
        newton->system[i * r + i] += ridge_on(newton->sample, candidate, i);
    }
    project_to_tangent(newton->system, v, r, newton->step);
    for (int64_t i = 0; i < r; i++) {
        add_scaled(newton->system + i * r, typical * v[i], v, r);
        newton->system[i * r + i] += typical * damping;
    }
    return cholesky(newton->system, r) ? typical : 0;
}

static double objective_of(const Sample *s, const Candidate *candidate) {
    double objective = candidate->smooth.objective;
    for (int64_t i = 0; candidate->ridge > 0 && i < s->rank; i++)
        objective += ridge_on(s, candidate, i) * square(candidate->direction[i]);
    return objective;
}

/* Leaves the new direction in `step`, and returns the gain that the quadratic model predicts, or
 * NaN if the system is singular. */
static double propose(Newton *newton, const Candidate *from, double damping) {
    const int64_t r = newton->sample->rank;
    if (newton_factor(newton, from, damping) == 0) return NAN;
    double *step = newton->step, predicted = 0;
    for (int64_t i = 0; i < r; i++)
        step[i] = newton->gradient[i] - ridge_on(newton->sample, from, i) * from->direction[i];
    add_scaled(step, -dot(step, from->direction, r), from->direction, r);
    cholesky_solve(newton->system, r, step, 1);
    for (int64_t i = 0; i < r; i++)
        predicted += step[i] *
                     (newton->gradient[i] - ridge_on(newton->sample, from, i) * from->direction[i]);
    add_scaled(step, 1, from->direction, r);
    normalise(step, r);
    return predicted;
}

/* Returns the relative gain, or 0 if no step gains. A step is not tried if it is predicted to gain
 * far less than the tolerance. */
static double take_step(Newton *newton, Candidate *candidate, double tolerance, double *damping) {
    const double negligible = 0.1 * tolerance, before = objective_of(newton->sample, candidate);
    newton_linearise(newton, candidate);
    for (int attempt = 0; attempt < ATTEMPTS_MAX; attempt++) {
        double predicted = propose(newton, candidate, *damping);
        if (predicted < negligible * before) break;
        Candidate trial = {newton->step, candidate->smooth, candidate->ridge};
        if (!isnan(predicted)) newton_fit_curve(newton, &trial, false);
        double after = isnan(predicted) ? INFINITY : objective_of(newton->sample, &trial);
        if (after < before) {
            COPY(candidate->direction, trial.direction, newton->sample->rank);
            candidate->smooth = trial.smooth;
            *damping = fmax(*damping / DAMPING_FACTOR, damping_min);
            return 1 - after / before;
        }
        *damping = fmax(*damping * DAMPING_FACTOR, damping_after_failure);
    }
    newton_project(newton, candidate->direction);
    return 0;
}

void newton_descend(Newton *newton, Candidate *candidate, NewtonControl control) {
    /* The best penalty moves most in the first steps, and is chosen less often after them. */
    enum { TUNING_PERIOD = 5 };
    double damping = first_damping;
    newton_fit_curve(newton, candidate, control.tune);
    for (int step = 0; step < control.max_steps && newton->sample->rank > 1 &&
                       isfinite(candidate->smooth.objective);
         step++) {
        double gain = take_step(newton, candidate, control.tolerance, &damping);
        if (control.tune && gain > 0 && (step < TUNING_PERIOD || step % TUNING_PERIOD == 0))
            smooth_fit(&newton->sample->response, newton->index, true, &candidate->smooth);
        if (gain < control.tolerance) break;
    }
}

/* The trace of the hat matrix, (information + ridge)^-1 information, on the tangent space. */
double newton_freedom(Newton *newton, const Candidate *candidate) {
    const double jitter = 1e-6;
    const int64_t r = newton->sample->rank;
    if (candidate->ridge == 0) return (double)(r - 1);
    newton_linearise(newton, candidate);
    if (newton_factor(newton, candidate, jitter) == 0) return (double)(r - 1);
    project_to_tangent(newton->information, candidate->direction, r, newton->step);
    cholesky_solve(newton->system, r, newton->information, r);
    double trace = 0;
    for (int64_t i = 0; i < r; i++)
        trace += newton->information[i * r + i];
    return trace;
}
