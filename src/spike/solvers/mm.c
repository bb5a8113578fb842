/* Majorise and minimise: each round takes one pass over the data, w = M u, and then fits G to the
 * power step from u without touching the data again. */
#include "linalg/vectors.h"
#include "optim/lbfgs.h"
#include "spike/solvers/methods.h"
#include "spike/solvers/search.h"

/* The constants here are empirical, and trade time against the distance from the optimum.
 * bench/spike_constants.py varies the main ones. */

/* The paper's x and -x; `auto` spends more, to escape the local minima of narrow networks. */
enum { DEFAULT_STARTS = 2, AUTO_STARTS = 8 };

/* A budget for all rounds, and the first rounds, in which the other starts are tried too. */
enum { DEFAULT_ROUNDS = 40, SEARCHING_ROUNDS = 2 };

/* Budgets for one fit of G, and for a second look at a lone opposite start. */
enum { FIT_EVALUATIONS = 30, SECOND_LOOK_EVALUATIONS = 6 };

/* G is homogeneous and its target has a norm near 1, so the fit's curvature is about 1/|x|^2. The
 * first step is this share of the Newton step for that. */
static const double first_fit_step = 0.5;

/* A network that expands less than this is badly conditioned. Its fits get a tighter tolerance, and
 * up to so many times the evaluations. */
static const double easy_expansion = 50, effort_max = 4;

/* A fit stops at steps that gain this share of the part of its loss that bears on the estimate. The
 * first round need only reach the right basin, so it stops so many times sooner. */
static const double fit_tolerance = 2e-3, first_round_slack = 30;

/* The rounds stop at a gain below this share of the statistical error. As a share of u'Mu, that
 * gain is kept above float32 rounding, and below a cap for noisy data. */
static const double error_share = 0.1, gain_share_min = 1e-6, gain_share_max = 5e-3;

/* Far from the spike u'Mu is near zero, and the power step M u / u'Mu would be huge. This caps its
 * norm. */
static const double target_norm_max = 5;

/* After a round that loses, the step is damped by this share of u'Mu, and then by twice as much
 * each time, as in Levenberg's method. */
static const double first_damping = 0.25;

/* A unit output u = G(latent), with its image M u and its Rayleigh quotient u'Mu. */
typedef struct {
    float *latent, *unit, *image;
    double rayleigh;
} Iterate;

typedef struct {
    LatentSearch search;
    Lbfgs *solver;
    float *target;
} Majoriser;

static planted_status distance_to_target(void *context, const float *points, int64_t count,
                                         double *values, float *gradients) {
    const Majoriser *mm = context;
    const LatentSearch *s = &mm->search;
    TRY(generator_forward(s->generator, points, count, s->outputs));
    for (int64_t i = 0; i < count; i++) {
        float *residual = s->outputs + i * s->length;
        add_scaled_f32(residual, -1, mm->target, s->length);
        values[i] = dot_f32(residual, residual, s->length) / 2;
    }
    return generator_backward(s->generator, s->outputs, gradients);
}

static planted_status normalise_output(const LatentSearch *s, Iterate *at) {
    TRY(generator_unit_forward(s->generator, at->latent, 1, at->unit));
    if (s->generator->norms[0] > 0)
        scale_f32(at->latent, 1 / s->generator->norms[0], at->latent, s->dim);
    return PLANTED_OK;
}

static planted_status pass_over_data(const LatentSearch *s, Iterate *at) {
    TRY(observation_apply(s->problem->observation, at->unit, 1, at->image));
    at->rayleigh = s->generator->norms[0] > 0 ? dot_f32(at->unit, at->image, s->length) : -INFINITY;
    return PLANTED_OK;
}

/* Fits G to the target from `latent`. The landscape's one false basin lies opposite the true one,
 * so the early rounds also try the fit's mirror image. Further starts guard against the shallow
 * minima that a narrow network has at its kinks. */
static planted_status fit_target(Majoriser *mm, int round, float *latent) {
    const LatentSearch *s = &mm->search;
    /* Of the target's distance from G's range, the share dim/length bears on the estimate. */
    const double share = (double)s->dim / (double)s->length,
                 difficulty = fmax(1, easy_expansion * share);
    LbfgsProblem fit = {distance_to_target, mm,
                        (int)(FIT_EVALUATIONS * fmin(difficulty, effort_max)),
                        fit_tolerance * share / square(difficulty),
                        first_fit_step * dot_f32(latent, latent, s->dim)};
    if (round == 0) fit.tolerance *= first_round_slack;
    double best = 0;
    TRY(lbfgs_minimise(mm->solver, &fit, latent, 1, &best));
    if (round >= SEARCHING_ROUNDS || s->starts == 1) return PLANTED_OK;
    /* The other starts carry on from where the round before left them. */
    const int64_t others = s->starts - 1;
    if (round == 0)
        scale_f32(s->points, -1, latent, s->dim);
    else if (others == 1)
        fit.evaluations = SECOND_LOOK_EVALUATIONS;
    TRY(lbfgs_minimise(mm->solver, &fit, s->points, others, s->values));
    for (int64_t i = 0; i < others; i++) {
        if (!(s->values[i] < best)) continue;
        float *other = s->points + i * s->dim;
        best = s->values[i];
        COPY(s->gradients, latent, s->dim);
        COPY(latent, other, s->dim);
        COPY(other, s->gradients, s->dim);
    }
    return PLANTED_OK;
}

static double negligible_gain(const LatentSearch *s, double rayleigh) {
    double error =
        (double)s->dim * error_per_parameter(regime_of(s->problem->observation), fabs(rayleigh));
    return fabs(rayleigh) * clamp(error_share * error, gain_share_min, gain_share_max);
}

/* Whether the move is so short that the last pass gives the new u'Mu, to first order. */
static bool is_short_move(const LatentSearch *s, const Iterate *now, Iterate *next) {
    double cosine = dot_f32(now->unit, next->unit, s->length);
    next->rayleigh =
        cosine * (2 * dot_f32(now->image, next->unit, s->length) - cosine * now->rayleigh);
    double limit = negligible_gain(s, now->rayleigh);
    return now->rayleigh > 0 && (1 - square(cosine)) * now->rayleigh <= limit &&
           fabs(next->rayleigh - now->rayleigh) <= limit;
}

static Iterate new_iterate(Arena *arena, const LatentSearch *s) {
    return (Iterate){CLONE(arena, float, s->points, s->dim), NEW(arena, float, s->length),
                     NEW(arena, float, s->length), 0};
}

planted_status solve_mm(const Problem *problem, Solution *solution) {
    const Job *job = problem->job;
    Majoriser mm;
    const LatentSearch *s = &mm.search;
    const double starts =
        GIVEN_OR(problem->options, starts,
                 problem->options->method == METHOD_AUTO ? AUTO_STARTS : DEFAULT_STARTS);
    TRY(search_begin(problem, (int64_t)starts, &mm.search));
    const int64_t n = s->length;
    Iterate now = new_iterate(job->scratch, s), next = new_iterate(job->scratch, s);
    mm.solver = lbfgs_create(job->scratch, s->dim, s->starts);
    mm.target = NEW(job->scratch, float, n);
    TRY(job_memory(job));

    TRY(normalise_output(s, &now));
    TRY(pass_over_data(s, &now));
    scale_f32(s->points, 1 / s->generator->norms[0], s->points, s->starts * s->dim);
    double damping = 0;
    for (int round = 0, rounds = (int)GIVEN_OR(problem->options, iterations, DEFAULT_ROUNDS);
         round < rounds; round++) {
        mix_f32(mm.target, 1, now.image, damping, now.unit, n);
        double divisor = fmax(now.rayleigh + damping,
                              1 / target_norm_max * sqrt(dot_f32(mm.target, mm.target, n)));
        if (divisor <= 0) break;
        scale_f32(mm.target, 1 / divisor, mm.target, n);
        COPY(next.latent, now.latent, s->dim);
        TRY(fit_target(&mm, round, next.latent));
        TRY(normalise_output(s, &next));
        if (round == 0 || !is_short_move(s, &now, &next)) TRY(pass_over_data(s, &next));
        double gain = next.rayleigh - now.rayleigh;
        if (gain >= 0) {
            Iterate former = now;
            now = next;
            next = former;
        } else {
            damping = fmax(2 * damping,
                           fmax(fabs(now.rayleigh), null_spread(regime_of(problem->observation))) *
                               first_damping);
        }
        if (round > 0 && fabs(gain) <= negligible_gain(s, now.rayleigh)) break;
    }
    COPY(solution->direction, now.unit, n);
    solution->latent = now.latent;
    solution->spike = observation_refit_noise(problem->observation, now.rayleigh);

    return PLANTED_OK;
}
