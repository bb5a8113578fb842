#include "spike/solvers/methods.h"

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
