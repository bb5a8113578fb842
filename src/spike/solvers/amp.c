/* Approximate message passing turns the matrix problem into repeated denoising of a vector. It
 * subtracts from each product the part that the previous iterate put there: the Onsager term. */
#include "linalg/vectors.h"
#include "spike/solvers/amp_missing.h"
#include "spike/solvers/methods.h"
#include "spike/solvers/posterior.h"
#include "spike/solvers/scan.h"

/* The first half of the rounds converge, and the second half are averaged. bench/spike_constants.py
 * tries more and fewer. */
enum { DEFAULT_ROUNDS = 24 };

/* The prior's mean is a good start if its cosine with the prior's signals averages more than this.
 * It is empirical; see bench/spike_constants.py. */
static const double coherence_min = 0.6;

/* A sign is chosen by this power of the templates' cosines. Any odd one keeps their signs, and a
 * high one lets the closest templates decide. */
enum { SIGN_POWER = 5 };

/* |h|^2 is a difference of float32 sums. This floor, as a share of its size in pure noise, keeps it
 * positive. */
static const double scores_floor = 1e-6;

typedef struct {
    Observation *observation;
    float *v, *f;
    float *previous;   /* Wigner: the previous v. Wishart: Y'u for the previous unit scores u */
    double divergence; /* the denoiser's divergence, for an iterate of unit norm */
} Messages;

/* Makes f = signal + Gaussian noise, and gives that noise's variance.
 *
 * For Wishart data, h = Y v - c u_previous, u = h/|h| and f = Y'u - s^2 N v/|h|. Both |h| and Y'u
 * follow from Y'Y v and Y'u_previous, so one fused pass serves, and so does a bare operator. */
static planted_status pass_messages(Messages *m, double *noise_variance) {
    const Observation *o = m->observation;
    const int64_t n = o->length;
    *noise_variance = square(o->noise) / (o->model == MODEL_WIGNER ? (double)o->active_count : 1);
    const double c = *noise_variance * m->divergence;
    TRY(observation_apply(m->observation, m->v, 1, m->f));
    if (o->model == MODEL_WIGNER) {
        add_scaled_f32(m->f, -c, m->previous, n);
        COPY(m->previous, m->v, n);
        return PLANTED_OK;
    }
    const double scores_energy = o->freedom * (dot_f32(m->v, m->f, n) + *noise_variance);
    const double h = sqrt(fmax(scores_energy - 2 * c * dot_f32(m->previous, m->v, n) + square(c),
                               scores_floor * o->freedom * *noise_variance));
    mix_f32(m->f, o->freedom / h, m->f, -c / h, m->previous, n);
    mix_f32(m->previous, 1, m->f, *noise_variance * o->freedom / h, m->v, n);
    return PLANTED_OK;
}

/* The sign under which the prior explains a vector better. */
static double likelier_sign(const Bank *bank, const float *v) {
    double vote = 0;
    for (int64_t j = 0; j < smaller(bank->count, TEMPLATES_MAX); j++)
        vote += pow(dot_f32(v, bank->units + j * bank->length, bank->length), SIGN_POWER);
    return vote < 0 ? -1 : 1;
}

/* From PCA's vector if that clears the noise, and otherwise from the prior's mean. Where the
 * prior's signals have little in common, the mean says little, and the strongest of them serves
 * instead. */
static planted_status choose_start(const Problem *problem, float *v) {
    const Observation *o = problem->observation;
    const Bank *bank = problem->bank;
    if (top_is_spike(o)) {
        scale_f32(v, likelier_sign(bank, o->top.vector), o->top.vector, o->length);
        return PLANTED_OK;
    }
    TRY(scan_templates(problem));
    const float *strongest = bank->units + problem->scan->strongest * o->length;
    double coherence = 0;
    for (int64_t j = 0; j < problem->scan->templates.count; j++)
        coherence += dot_f32(bank->mean, bank->units + j * o->length, o->length) /
                     (double)problem->scan->templates.count;
    COPY(v, coherence > coherence_min ? bank->mean : strongest, o->length);
    return PLANTED_OK;
}

static planted_status iterate(const Problem *problem, float *start, int64_t rounds,
                              Solution *solution) {
    Arena *arena = problem->job->scratch;
    const int64_t n = problem->observation->length;
    Messages messages = {problem->observation, start, NEW(arena, float, n), NEW(arena, float, n),
                         0};
    PosteriorAverage average;
    TRY(posterior_begin(problem, rounds, solution, &average));
    for (int64_t round = 0; round < rounds; round++) {
        double noise_variance = 0;
        TRY(pass_messages(&messages, &noise_variance));
        TRY(posterior_step(&average, messages.f, noise_variance));
        COPY(messages.v, average.latest.mean, n);
        messages.divergence = average.latest.divergence / average.size;
    }
    posterior_finish(&average);
    return PLANTED_OK;
}

/* Whether the messages should allow for each row's own missing cells. */
static bool needs_mask(const Observation *o) {
    return o->model == MODEL_WISHART && samples_miss_many_cells(&o->samples) &&
           o->samples.sets[DATA].missing.share > 0 &&
           whitener_is_diagonal(&o->noise_model.whitener);
}

planted_status solve_amp(const Problem *problem, Solution *solution) {
    const Job *job = problem->job;
    Observation *o = problem->observation;
    const int64_t rounds = GIVEN_OR(problem->options, iterations, DEFAULT_ROUNDS);
    float *start = NEW(job->scratch, float, o->length);
    TRY(observation_top(o));
    const double visible_spike = observation_refit_noise_at_top(o);
    TRY(need_bank(problem, posterior_bank_size(problem->prior)));
    TRY(job_memory(job));
    TRY(choose_start(problem, start));
    TRY(needs_mask(o) ? pass_messages_with_mask(problem, start, visible_spike, rounds, solution)
                      : iterate(problem, start, rounds, solution));
    /* A direction fitted to the data also picks up their noise, which PCA's amplitude allows
     * for. */
    if (top_is_spike(o))
        solution->spike = visible_spike;
    else
        TRY(measure_spike(problem, solution));
    solution->spike = fmin(solution->spike, visible_spike);
    if (solution->spike > 0 || observation_is_ideal(o)) return PLANTED_OK;
    /* Real noise has directions with less variance than its model says. The iterate has ended in
     * one, so the prior's mean is the better guess. */
    const double spike = solution->spike;
    *solution = (Solution){.method = solution->method, .direction = solution->direction};
    TRY(solve_mean(problem, solution));
    solution->spike = spike;
    return PLANTED_OK;
}
