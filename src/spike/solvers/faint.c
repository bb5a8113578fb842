#include "spike/solvers/faint.h"

#include "linalg/vectors.h"
#include "special/tails.h"
#include "spike/solvers/posterior.h"
#include "spike/solvers/scan.h"

/* A spike that shows, but not to PCA, has a half-normal prior of this scale, in null spreads. It is
 * empirical; see bench/spike_constants.py. */
static const double visible_spike_scale = 4;

/* A template with a lower score adds next to nothing, and its factors would overflow. */
static const double least_score = -30;

/* A spike of t null spreads along a template with the score z has the likelihood ratio
 * exp(t z - t^2 / 2). The Bayes factor is its mean over t and the templates; the odds start even.
 */
static double chance_of_showing(const TemplateScan *scan) {
    const double spread = hypot(1, visible_spike_scale);
    double factor = 0;
    for (int64_t j = 0; j < scan->templates.count; j++) {
        const double z = scan->scores[j] * visible_spike_scale / spread;
        if (z > least_score) factor += 2 / spread * exp(square(z) / 2) * normal_tail(-z);
    }
    return 1 / (1 + (double)scan->templates.count / factor);
}

/* The mean of the prior's unit signals, on the side of `direction`. */
static void prior_mean_beside(const Bank *bank, const float *direction, float *mean) {
    const double sign = dot_f32(bank->mean, direction, bank->length) < 0 ? -1 : 1;
    for (int64_t j = 0; j < bank->count; j++)
        add_scaled_f32(mean, sign / (double)bank->count, bank->units + j * bank->length,
                       bank->length);
}

static void shift_posterior(WhitenedPosterior *posterior, const float *shift, int64_t n) {
    const double amplitude = sqrt(posterior->energy);
    add_scaled_f32(posterior->observed, amplitude, shift, n);
    for (int64_t i = 0; i < posterior->draw_count; i++)
        add_scaled_f32(posterior->draws + i * n, amplitude, shift, n);
}

/* The posterior mean of the unit spike is the direction times its predicted cosine. */
planted_status allow_for_faint_spike(const Problem *problem, Solution *solution) {
    const Observation *o = problem->observation;
    const int64_t n = o->length;
    const bool is_doubtful = top_is_doubtful(o);
    if ((top_is_spike(o, 0) && !is_doubtful) || !(solution->cosine > 0)) return PLANTED_OK;
    TRY(scan_templates(problem));
    float *shift = NEW(problem->job->scratch, float, n);
    TRY(job_memory(problem->job));
    const double faint = 1 - chance_of_showing(problem->scan);
    prior_mean_beside(problem->bank, solution->direction, shift);
    mix_f32(shift, faint, shift, -faint * solution->cosine, solution->direction, n);
    mix_f32(solution->direction, solution->cosine, solution->direction, 1, shift, n);
    solution->cosine = normalise_f32(solution->direction, n);
    shift_posterior(&solution->posterior, shift, n);
    solution->allows_for_miss = true;
    /* A doubtful eigenvalue says nothing of the amplitude. */
    return is_doubtful ? measure_spike(problem, solution) : PLANTED_OK;
}
