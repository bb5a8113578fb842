/* The objective of Cocola, Hand and Voroninski: f(x) = |g g' - M|_F^2 / 4, with g = G(x). Up to a
 * constant it is |g|^4/4 - g'Mg/2, and its gradient is J'(|g|^2 g - M g). */
#include "linalg/vectors.h"
#include "optim/lbfgs.h"
#include "spike/solvers/methods.h"
#include "spike/solvers/search.h"

/* The paper's x and -x. */
enum { DEFAULT_STARTS = 2 };

/* Descent has no stopping rule, so it takes all these steps. See bench/spike_constants.py. */
enum { DESCENT_STEPS = 400 };

/* Budgets for the two estimates that set descent's step, the amplitude and the steepest gain. The
 * step is half the largest stable one, so they need only be right to a factor of two. */
enum { PILOT_STEPS = 30, POWER_STEPS = 10 };

/* A finite difference spans this share of the latent's norm: far above float32 rounding, and short
 * enough to cross few kinks. */
static const double difference_share = 0.01;

/* Outputs of a ReLU network at orthogonal latents have a squared cosine of 0.24 at depth 2 and 0.37
 * at depth 3, by `angle_after_layer`. So a random start shows about a third of the spike. */
static const double spike_per_start = 3;

typedef struct {
    LatentSearch search;
    double scale;     /* g = scale G(x) is in internal units */
    double gain;      /* the mean of |g|^2/|x|^2 */
    double strongest; /* the largest u'Mu met, for u = g/|g| */
    double energies[BLOCK_MAX];
} Quartic;

static planted_status evaluate(void *context, const float *points, int64_t count, double *values,
                               float *gradients) {
    Quartic *f = context;
    LatentSearch *s = &f->search;
    const int64_t n = s->length;
    TRY(generator_forward(s->generator, points, count, s->outputs));
    scale_f32(s->outputs, f->scale, s->outputs, count * n);
    TRY(observation_apply(s->problem->observation, s->outputs, count, s->images));
    for (int64_t i = 0; i < count; i++) {
        float *g = s->outputs + i * n, *image = s->images + i * n;
        double energy = f->energies[i] = dot_f32(g, g, n), alignment = dot_f32(g, image, n);
        values[i] = square(energy) / 4 - alignment / 2;
        if (energy > 0) f->strongest = fmax(f->strongest, alignment / energy);
        mix_f32(image, f->scale * energy, g, -f->scale, image, n);
    }
    return generator_backward(s->generator, s->images, gradients);
}

static void set_start_norms(LatentSearch *s, double norm) {
    for (int64_t i = 0; i < s->starts; i++)
        normalise_f32(s->points + i * s->dim, s->dim);
    scale_f32(s->points, norm, s->points, s->starts * s->dim);
}

/* A homogeneous G takes any scale into x, so unless the user's own step must keep its meaning, the
 * scale is chosen to make the gain 1. */
static planted_status begin(const Problem *problem, bool keep_units, Quartic *f) {
    LatentSearch *s = &f->search;
    TRY(search_begin(problem, GIVEN_OR(problem->options, starts, DEFAULT_STARTS), s));
    double gain = dot_f32(s->outputs, s->outputs, s->starts * s->length) /
                  dot_f32(s->points, s->points, s->starts * s->dim);
    f->scale = problem->prior->homogeneous && !keep_units ? 1 / sqrt(gain)
                                                          : 1 / problem->observation->unit;
    f->gain = gain * square(f->scale);
    f->strongest = null_spread(regime_of(problem->observation));
    if (problem->prior->homogeneous || keep_units) set_start_norms(s, 1);
    return PLANTED_OK;
}

static planted_status finish(Quartic *f, Solution *solution) {
    TRY(search_finish(&f->search, solution));
    const Problem *problem = f->search.problem;
    double spike = square(f->scale * f->search.generator->norms[0]);
    if (!isfinite(spike))
        return BAD_DATA(problem->job->error,
                        "the search diverged; use a smaller " OPTION("step") ", or another method");
    if (problem->prior->homogeneous) {
        solution->spike = observation_refit_noise(problem->observation, spike);
        return PLANTED_OK;
    }
    result_warn(problem->job->result,
                "this method takes the decoder's own scale for the spike's, which suits only "
                "bias-free ReLU networks; try " OPTION("method auto"));
    TRY(measure_spike(problem, solution));
    solution->spike = spike;
    return PLANTED_OK;
}

/* The top eigenvalue of J'J at the first start, by power iteration on finite differences. */
static planted_status steepest_gain(Quartic *f, double *gain) {
    LatentSearch *s = &f->search;
    const int64_t dim = s->dim, n = s->length;
    float *direction = CLONE(s->problem->job->scratch, float, s->points, dim),
          *moved = s->gradients;
    TRY(job_memory(s->problem->job));
    const double step = difference_share * normalise_f32(direction, dim);
    TRY(generator_forward(s->generator, s->points, 1, s->images));
    for (int i = 0; i < POWER_STEPS; i++) {
        mix_f32(moved, 1, s->points, step, direction, dim);
        TRY(generator_forward(s->generator, moved, 1, s->outputs));
        mix_f32(s->outputs, 1 / step, s->outputs, -1 / step, s->images, n);
        TRY(generator_backward(s->generator, s->outputs, direction));
        *gain = square(f->scale) * normalise_f32(direction, dim);
    }
    return PLANTED_OK;
}

/* Near a spike of squared amplitude q, the Hessian is at most q (steepest gain + 2 gain). A short
 * run with self-scaling steps measures q, and the starts are then put at that amplitude. */
static planted_status scale_to_data(Quartic *f, double *step) {
    LatentSearch *s = &f->search;
    const int64_t dim = s->dim;
    double curvature = 0;
    TRY(steepest_gain(f, &curvature));
    curvature += 2 * f->gain;
    float *pilots = CLONE(s->problem->job->scratch, float, s->points, s->starts *dim);
    TRY(job_memory(s->problem->job));
    for (int iteration = 0; iteration < PILOT_STEPS; iteration++) {
        TRY(evaluate(f, pilots, s->starts, s->values, s->gradients));
        for (int64_t i = 0; i < s->starts; i++) {
            float *x = pilots + i * dim, *gradient = s->gradients + i * dim;
            double size =
                fmax(f->energies[i],
                     sqrt(dot_f32(gradient, gradient, dim) / dot_f32(x, x, dim)) / f->gain);
            if (size > 0) add_scaled_f32(x, -1 / (size * curvature), gradient, dim);
        }
    }
    bool homogeneous = s->problem->prior->homogeneous;
    if (homogeneous) set_start_norms(s, sqrt(f->strongest));
    *step = 1 / (curvature * fmax(f->strongest, homogeneous ? 0 : f->gain * (double)dim));
    return PLANTED_OK;
}

/* The paper's Algorithm 1. */
planted_status solve_descent(const Problem *problem, Solution *solution) {
    const SpikeOptions *options = problem->options;
    const int64_t iterations = GIVEN_OR(options, iterations, DESCENT_STEPS);
    const double to_internal = pow(problem->observation->unit, 4);
    double step = options->step * to_internal;
    Quartic f;
    LatentSearch *s = &f.search;
    TRY(observation_expect(problem->observation, iterations));
    TRY(begin(problem, options->given.step, &f));
    if (!options->given.step) TRY(scale_to_data(&f, &step));
    for (int64_t iteration = 0;; iteration++) {
        TRY(evaluate(&f, s->points, s->starts, s->values, s->gradients));
        if (iteration == iterations) return finish(&f, solution);
        add_scaled_f32(s->points, -step, s->gradients, s->starts * s->dim);
        if (!isfinite(dot_f32(s->points, s->points, s->starts * s->dim)))
            return BAD_DATA(problem->job->error,
                            "the descent diverged at iteration %" PRId64
                            "; use a smaller " OPTION("step"),
                            iteration + 1);
    }
}

planted_status solve_lbfgs(const Problem *problem, Solution *solution) {
    const Job *job = problem->job;
    Quartic f;
    LatentSearch *s = &f.search;
    TRY(begin(problem, false, &f));
    double spike = f.gain * (double)s->dim;
    if (problem->prior->homogeneous) {
        TRY(evaluate(&f, s->points, s->starts, s->values, s->gradients));
        spike = spike_per_start * f.strongest;
        set_start_norms(s, sqrt(spike));
    }
    Lbfgs *solver = lbfgs_create(job->scratch, s->dim, s->starts);
    TRY(job_memory(job));
    LbfgsProblem task = {evaluate, &f,
                         (int)GIVEN_OR(problem->options, iterations, SEARCH_EVALUATIONS),
                         search_tolerance, first_step_share / (spike * f.gain)};
    TRY(lbfgs_minimise(solver, &task, s->points, s->starts, s->values));
    return finish(&f, solution);
}
