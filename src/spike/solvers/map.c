/* The most probable latent of a trained decoder, with the amplitude profiled out: maximise L(g'Mg)
 * - |x|^2/2 over g = G(x)/|G(x)|. */
#include "linalg/vectors.h"
#include "optim/lbfgs.h"
#include "spike/solvers/methods.h"
#include "spike/solvers/search.h"

/* Two opposite pairs, against local optima. It is a budget; see bench/spike_constants.py. */
enum { DEFAULT_STARTS = 4 };

static planted_status negative_log_posterior(void *context, const float *points, int64_t count,
                                             double *values, float *gradients) {
    const LatentSearch *s = context;
    Observation *observation = s->problem->observation;
    const int64_t n = s->length;
    /* For a homogeneous G the penalty would only shrink x. */
    const double penalty = s->problem->prior->homogeneous ? 0 : 1;
    TRY(generator_unit_forward(s->generator, points, count, s->outputs));
    TRY(observation_apply(observation, s->outputs, count, s->images));
    for (int64_t i = 0; i < count; i++) {
        const float *x = points + i * s->dim;
        float *image = s->images + i * n;
        double slope = 0,
               likelihood = profile_likelihood(regime_of(observation),
                                               dot_f32(s->outputs + i * n, image, n), &slope);
        values[i] = penalty * dot_f32(x, x, s->dim) / 2 - likelihood;
        scale_f32(image, -2 * slope, image, n);
    }
    TRY(generator_unit_backward(s->generator, s->outputs, s->images, gradients));
    add_scaled_f32(gradients, penalty, points, count * s->dim);
    return PLANTED_OK;
}

planted_status solve_map(const Problem *problem, Solution *solution) {
    const Job *job = problem->job;
    LatentSearch search;
    TRY(observation_expect(problem->observation, SEARCH_EVALUATIONS / 2));
    TRY(search_begin(problem, GIVEN_OR(problem->options, starts, DEFAULT_STARTS), &search));
    Lbfgs *solver = lbfgs_create(job->scratch, search.dim, search.starts);
    TRY(job_memory(job));
    LbfgsProblem task = {negative_log_posterior, &search,
                         (int)GIVEN_OR(problem->options, iterations, SEARCH_EVALUATIONS),
                         search_tolerance, first_step_share};
    TRY(lbfgs_minimise(solver, &task, search.points, search.starts, search.values));
    TRY(search_finish(&search, solution));
    return measure_spike(problem, solution);
}
