#include "spike/solvers/methods.h"

/* Beyond the significant spikes, so many more are solved for with a prior, if the data's shorter
 * side has room. A faint spike beside strong ones can often be estimated before it is significant.
 */
enum { DOUBTFUL_MAX = 3, SIZE_PER_SPIKE = 4 };

planted_status solve_pca(const Problem *problem, Solution *solutions) {
    Observation *o = problem->observation;
    TRY(observation_top(o));
    TRY(check_rank(problem, o->top.found));
    observation_refit_noise_at_top(o);
    for (int j = 0; j < problem->count; j++) {
        Solution *s = solutions + j;
        s->spike = top_spike(o, j);
        s->cosine = pca_cosine(regime_of(o), s->spike);
        s->structure = STRUCTURE_NONE;
        /* The noise's own eigenvalues often pass the limit of their edge, which predicts a cosine.
         */
        s->is_unfounded = !o->settings->tested && o->top.spikes[j] == 0;
        COPY(s->direction, o->top.vectors + j * o->length, o->length);
        choose_positive_sign(o->length, s);
    }
    return PLANTED_OK;
}

planted_status leave_tail_to_pca(Problem *problem, Solution *solutions) {
    Observation *o = problem->observation;
    TRY(observation_top(o));
    observation_refit_noise_at_top(o);
    const int64_t found = larger(1, larger(problem->found, o->top.count)),
                  size = o->model == MODEL_WIGNER ? o->active_count
                                                  : smaller(o->active_count, (int64_t)o->freedom),
                  most = noise_is_resolved(o)
                             ? larger(found, smaller(found + DOUBTFUL_MAX, size / SIZE_PER_SPIKE))
                             : larger(1, o->top.count);
    if (problem->count <= most) return PLANTED_OK;
    solutions_reset(problem, METHOD_PCA, solutions);
    TRY(solve_pca(problem, solutions));
    problem->count = (int)most;
    return PLANTED_OK;
}
