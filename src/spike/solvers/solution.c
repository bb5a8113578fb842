#include "spike/solvers/solution.h"

#include "linalg/vectors.h"

planted_status solutions_create(const Problem *problem, Solution **solutions) {
    const Job *job = problem->job;
    const int64_t n = problem->observation->length;
    float *directions = NEW(job->scratch, float, problem->count *n);
    *solutions = NEW(job->scratch, Solution, problem->count);
    TRY(job_memory(job));
    for (int j = 0; j < problem->count; j++)
        (*solutions)[j] = (Solution){problem->options->method, .direction = directions + j * n};
    return PLANTED_OK;
}

void solutions_reset(const Problem *problem, SpikeMethod method, Solution *solutions) {
    for (Solution *s = solutions; s < solutions + problem->count; s++)
        *s = (Solution){method, .direction = ZERO(s->direction, problem->observation->length)};
}

static double size_of(const Solution *s) {
    return s->estimate.mean ? s->estimate.energy : s->spike;
}

void solutions_sort(Solution *solutions, int count) {
    for (int i = 1; i < count; i++)
        for (int j = i; j > 0 && size_of(solutions + j) > size_of(solutions + j - 1); j--) {
            const Solution held = solutions[j];
            solutions[j] = solutions[j - 1];
            solutions[j - 1] = held;
        }
}

void choose_positive_sign(int64_t length, Solution *solution) {
    double *mean = solution->estimate.mean, sum = 0;
    for (int64_t i = 0; i < length; i++)
        sum += mean ? mean[i] : solution->direction[i];
    if (sum >= 0) return;
    scale_f32(solution->direction, -1, solution->direction, length);
    if (mean) rescale(mean, -1, length);
}

planted_status estimate_create(const Job *job, int64_t length, Estimate *estimate) {
    *estimate = (Estimate){NEW(job->scratch, double, length),
                           .variances = NEW(job->scratch, double, length)};
    return job_memory(job);
}

planted_status measure_spike(const Problem *problem, Solution *solution) {
    Observation *observation = problem->observation;
    float *image = NEW(problem->job->scratch, float, observation->length);
    TRY(job_memory(problem->job));
    TRY(observation_apply(observation, solution->direction, 1, image));
    solution->spike = observation_refit_noise(
        observation, dot_f32(image, solution->direction, observation->length));
    return PLANTED_OK;
}
