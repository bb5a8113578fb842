/* The posterior mean under a prior from examples, by approximate message passing. Such a prior also
 * tells apart spikes that overlap, whereas the likelihood knows only their span. */
#include "linalg/vectors.h"
#include "spike/solvers/amp_missing.h"
#include "spike/solvers/messages.h"
#include "spike/solvers/methods.h"
#include "spike/solvers/posterior.h"
#include "spike/solvers/scan.h"
#include "spike/solvers/starts.h"
#include "spike/solvers/unmix.h"

/* The first half of the rounds converge, and the second half are averaged. bench/spike_constants.py
 * tries more and fewer. */
enum { DEFAULT_ROUNDS = 24 };

/* Several spikes first get so many rounds to find their span, before they are told apart. */
enum { SPAN_ROUNDS = 6 };

/* The prior's mean is a good start if its cosine with the prior's signals averages more than this.
 * It is empirical; see bench/spike_constants.py. */
static const double coherence_min = 0.6;

/* A sign is chosen by this power of the templates' cosines. Any odd one keeps their signs, and a
 * high one lets the closest templates decide. */
enum { SIGN_POWER = 5 };

/* A mixture's rounds are deterministic, and shrink each move by a steady factor. Once a move is
 * this share of the estimate, those to come add up to far less than its error. */
static const double settled_move = 3e-4;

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
    if (problem->count > 1) return start_from_templates(problem, v);
    if (top_is_spike(o, 0)) {
        scale_f32(v, likelier_sign(bank, o->top.vectors), o->top.vectors, o->length);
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

/* Denoises spike j, given the others: `f` holds what they all leave of the messages. Returns the
 * spike's expected squared amplitude. */
static planted_status update_spike(Messages *m, int j, float *seen, PosteriorAverage *average,
                                   double *spike) {
    const Observation *o = m->observation;
    const int64_t n = o->length, k = m->count;
    float *v = m->v + j * n;
    double precision = 0;
    for (int l = 0; l < k; l++)
        precision += square(m->mixing[l * k + j]);
    const double root = sqrt(precision), size = sqrt(dot_f32(v, v, n));
    ZERO(seen, n);
    for (int l = 0; l < k; l++) {
        add_scaled_f32(m->f + l * n, m->mixing[l * k + j], v, n);
        add_scaled_f32(seen, m->mixing[l * k + j] / root, m->f + l * n, n);
    }
    TRY(posterior_step(average, seen, m->noise_variance));
    /* A faint spike's precision grows with its size, so the plain update of that size would
     * oscillate. This is Newton's, for the logarithm. */
    const double feedback = o->model == MODEL_WIGNER ? 1 : 1 / (1 + square(size / o->noise)),
                 new_size = size * pow(average->size / root / size, 1 / (1 + feedback)),
                 spread = m->noise_variance * average->latest.divergence;
    scale_f32(v, new_size, average->latest.mean, n);
    for (int l = 0; l < k; l++) {
        add_scaled_f32(m->f + l * n, -m->mixing[l * k + j] * average->size / root / new_size, v, n);
        m->onsager[l * k + j] = spread * m->mixing[l * k + j] / root * new_size / average->size;
    }
    *spike = square(new_size) * (1 + spread / square(average->size));
    return PLANTED_OK;
}

/* `before` is overwritten. */
static bool has_settled(const Problem *problem, float *before, const float *after) {
    const int64_t n = problem->observation->length;
    add_scaled_f32(before, -1, after, n);
    return problem->prior->kind == PRIOR_MIXTURE && !problem->options->given.iterations &&
           dot_f32(before, before, n) < square(settled_move) * dot_f32(after, after, n);
}

/* It carries on from the messages' spikes, with fresh denoisers. */
static planted_status iterate(const Problem *problem, Messages *m, int64_t rounds,
                              Solution *solutions) {
    const int64_t n = problem->observation->length, k = problem->count;
    PosteriorAverage *averages = NEW(problem->job->scratch, PosteriorAverage, k);
    float *seen = NEW(problem->job->scratch, float, n),
          *before = NEW(problem->job->scratch, float, n);
    TRY(job_memory(problem->job));
    for (int j = 0; j < k; j++)
        TRY(posterior_begin(problem, rounds, solutions + j, averages + j));
    while (averages->rounds_left > 0) {
        COPY(before, m->v, n);
        TRY(messages_pass(m, true));
        for (int l = 0; l < k; l++)
            for (int j = 0; j < k; j++)
                add_scaled_f32(m->f + l * n, -m->mixing[l * k + j], m->v + j * n, n);
        for (int j = 0; j < k; j++) {
            double spike = 0;
            TRY(update_spike(m, j, seen, averages + j, &spike));
            if (averages[j].rounds_left < averages[j].averaged)
                solutions[j].spike += spike / (double)averages[j].averaged;
        }
        if (k == 1 && has_settled(problem, before, m->v)) posterior_hasten(averages);
    }
    for (int j = 0; j < k; j++)
        posterior_finish(averages + j);
    return PLANTED_OK;
}

/* Whether the messages should allow for each row's own missing cells. */
static bool needs_mask(const Observation *o) {
    return o->model == MODEL_WISHART && samples_miss_many_cells(&o->samples) &&
           o->samples.sets[DATA].missing.share > 0 &&
           whitener_is_diagonal(&o->noise_model.whitener);
}

/* The spikes as rows in standard normal noise, which any rotation leaves white. The messages are
 * less precise along some mixtures of the spikes than along others, and there the present estimate
 * makes up the difference. */
static planted_status level_messages(Messages *m, float *rows) {
    const int64_t k = m->count, size = k * m->observation->length;
    const double precision = dot(m->mixing, m->mixing, k * k) / (double)k;
    TRY(nearest_orthogonal(COPY(m->gram, m->mixing, k * k), k, m->observation->job->error));
    messages_combine(m, m->gram, TRANSPOSED, m->f, rows);
    mix_f32(rows, 1 / sqrt(m->noise_variance), rows, sqrt(precision / m->noise_variance), m->v,
            size);
    return PLANTED_OK;
}

/* Moves the spikes to the best mode of their rotation. */
static planted_status rotate(const Problem *problem, const Mixture *mixture, Messages *m,
                             Unmixing *unmixing) {
    const int64_t n = problem->observation->length, k = problem->count;
    Span span;
    TRY(level_messages(m, m->images));
    TRY(span_create(problem->job, problem->bank, mixture, (Rows){m->images, k, n, n}, &span));
    TRY(unmix(problem->job, &span, (Rows){m->v, k, n, n}, unmixing));
    messages_combine(m, unmixing->rotation, AS_IS, COPY(m->images, m->v, k * n), m->v);
    matrix_product(k, k, k, 1, COPY(m->work, m->onsager, k * k), AS_IS, unmixing->rotation,
                   TRANSPOSED, 0, m->onsager);
    return PLANTED_OK;
}

static planted_status separate(const Problem *problem, Messages *m, int64_t rounds,
                               Solution *solutions) {
    Mixture mixture;
    Unmixing unmixing;
    TRY(bank_mixture(problem->job, problem->bank, &mixture));
    TRY(iterate(problem, m, SPAN_ROUNDS, solutions));
    TRY(rotate(problem, &mixture, m, &unmixing));
    solutions_reset(problem, METHOD_AMP, solutions);
    TRY(iterate(problem, m, rounds, solutions));
    for (int j = 0; j < problem->count; j++) {
        solutions[j].basis = BASIS_SEPARATE;
        solutions[j].mixing_loss = 1 - unmixing.cosines[j];
    }
    solutions_sort(solutions, problem->count);
    return PLANTED_OK;
}

planted_status solve_amp(const Problem *whole, Solution *solution) {
    Problem leading = *whole, *problem = &leading;
    TRY(leave_tail_to_pca(problem, solution));
    solutions_reset(problem, METHOD_AMP, solution);
    Observation *o = problem->observation;
    const int64_t rounds = GIVEN_OR(problem->options, iterations, DEFAULT_ROUNDS);
    Messages m;
    TRY(messages_create(problem, &m));
    const double visible_spike = top_spike(o, 0);
    TRY(need_bank(problem, posterior_bank_size(problem->prior)));
    TRY(choose_start(problem, m.v));
    solution->basis = BASIS_SEPARATE;
    if (problem->count > 1) return separate(problem, &m, rounds, solution);
    TRY(needs_mask(o) ? pass_messages_with_mask(problem, m.v, visible_spike, rounds, solution)
                      : iterate(problem, &m, rounds, solution));
    /* A direction fitted to the data also picks up their noise, which PCA's amplitude allows
     * for. */
    if (top_is_spike(o, 0))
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
