#include "spike/solvers/solution.h"

#include "linalg/vectors.h"

planted_status measure_spike(const Problem *problem, Solution *solution) {
    Observation *observation = problem->observation;
    float *image = NEW(problem->job->scratch, float, observation->length);
    TRY(job_memory(problem->job));
    TRY(observation_apply(observation, solution->direction, 1, image));
    solution->spike = observation_refit_noise(
        observation, dot_f32(image, solution->direction, observation->length));
    return PLANTED_OK;
}
