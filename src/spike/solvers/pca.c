#include "linalg/vectors.h"
#include "spike/solvers/methods.h"

planted_status solve_pca(const Problem *problem, Solution *solution) {
    Observation *observation = problem->observation;
    TRY(observation_top(observation));
    solution->spike = observation_refit_noise_at_top(observation);
    solution->cosine = pca_cosine(regime_of(observation), solution->spike);
    /* The data do not fix the sign. Most signals that have one are positive. */
    double sum = 0;
    for (int64_t i = 0; i < observation->length; i++)
        sum += observation->top.vector[i];
    scale_f32(solution->direction, sum < 0 ? -1 : 1, observation->top.vector, observation->length);
    return PLANTED_OK;
}
