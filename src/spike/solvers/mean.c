/* The prior's mean: what an estimate scores by ignoring the data. */
#include "spike/solvers/methods.h"

planted_status solve_mean(const Problem *problem, Solution *solution) {
    TRY(need_bank(problem, BASELINE_BANK_SIZE));
    COPY(solution->direction, problem->bank->mean, problem->observation->length);
    return measure_spike(problem, solution);
}
