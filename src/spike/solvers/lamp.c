/* Linearised AMP, of Aubin, Loureiro, Maillard, Krzakala and Zdeborova (2019): the top eigenvector
 * of K (M - a^2 I), where K is the prior's second moment and a the spike's amplitude. */
#include "linalg/vectors.h"
#include "spike/solvers/methods.h"
#include "spike/solvers/scan.h"

/* The best template's g'Mg stands in for the unknown a^2. Too large a shift would leave only the
 * bank's null space on top, so it takes this share, which errs on the safe side. See
 * bench/spike_constants.py. */
static const double shift_share = 0.8;

/* An error of 0.01 in angle is far below this method's statistical error. */
static const Precision precision = {1e-2, 1, .least_steps = 4};

typedef struct {
    Observation *observation;
    Rows bank;
    double spike;
    float *signal, *image;
} Lamp;

static void combine_bank(const Lamp *lamp, const float *weights, float *signal) {
    ZERO(signal, lamp->bank.width);
    kernels()->add_rows(&lamp->bank, NULL, weights, signal);
}

/* With K = B'B for the bank B, K (M - a^2 I) shares its spectrum with B (M - a^2 I) B'. */
static planted_status apply_lamp(void *context, const float *in, int64_t count, float *out) {
    Lamp *lamp = context;
    for (; count > 0; count--, in += lamp->bank.count, out += lamp->bank.count) {
        combine_bank(lamp, in, lamp->signal);
        TRY(observation_apply(lamp->observation, lamp->signal, 1, lamp->image));
        add_scaled_f32(lamp->image, -lamp->spike, lamp->signal, lamp->bank.width);
        kernels()->dot_rows(&lamp->bank, NULL, lamp->image, out);
    }
    return PLANTED_OK;
}

planted_status solve_lamp(const Problem *problem, Solution *solution) {
    const Job *job = problem->job;
    const int64_t n = problem->observation->length;
    TRY(need_bank(problem, BASELINE_BANK_SIZE));
    TRY(scan_templates(problem));
    Lamp lamp = {problem->observation, bank_rows(problem->bank, BASELINE_BANK_SIZE),
                 shift_share * fmax(0, problem->scan->strongest_energy), solution->direction,
                 NEW(job->scratch, float, n)};
    Spectrum top = {1, .values = &(double){0},
                    .vectors = NEW(job->scratch, float, lamp.bank.count)};
    TRY(job_memory(job));
    top.vectors[problem->scan->strongest] = 1;
    TRY(lanczos(&(Operator){lamp.bank.count, apply_lamp, &lamp}, precision, &top, job->scratch,
                job->error));
    combine_bank(&lamp, top.vectors, solution->direction);
    normalise_f32(solution->direction, n);
    if (dot_f32(solution->direction, problem->bank->mean, n) < 0)
        scale_f32(solution->direction, -1, solution->direction, n);
    return measure_spike(problem, solution);
}
