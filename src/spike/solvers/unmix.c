/* Metropolis chains turn one pair of rows at a time. Each is annealed from a random start, and so
 * settles in a mode of its own. The modes are then weighted by their mean deviance. */
#include "spike/solvers/unmix.h"

#include "linalg/assignment.h"
#include "linalg/dense.h"
#include "linalg/vectors.h"
#include "prior/denoiser.h"
#include "spike/choices.h"

/* Budgets: the chains, and each one's moves for every pair of spikes and in all. The last quarter
 * of the moves are at the final temperature, and give the draws. */
enum { CHAINS = 16, MOVES_PER_PAIR = 80, MOVES_MAX = 4000, DRAWS = 8 };

/* Real signals are not drawn from the prior, so its odds between two rotations are too sure. The
 * posterior is tempered by this, for predicted cosines that hold on signals that the prior has not
 * seen. It is empirical; see bench/structure_constants.py. */
static const double final_temperature = 2;

/* Annealing starts where a turn of any size is likely to be accepted: at this share of the
 * deviance's spread over random directions. */
static const double first_temperature_share = 0.25;

/* A move's angle is log-uniform from this up to a half turn, so that it suits every temperature. */
static const double least_angle = 0.02;

typedef struct {
    const Span *span;
    Rng rng;
    double *rotation, *draws; /* count x count, and DRAWS of those */
    double deviances[COMPONENTS_MAX], mean_deviance;
    float *work;
} Chain;

/* One move in three turns by any angle, and may also change a sign. */
static void try_move(Chain *c, double temperature) {
    const int k = c->span->count, i = (int)rng_below(&c->rng, k),
              j = (i + 1 + (int)rng_below(&c->rng, k - 1)) % k;
    const bool is_wide = rng_below(&c->rng, 3) == 0;
    const double u = rng_uniform(&c->rng),
                 angle = is_wide ? 2 * M_PI * u : least_angle * pow(M_PI / least_angle, u),
                 cosine = cos(angle), sine = sin(angle),
                 sign = is_wide && rng_below(&c->rng, 2) ? -1 : 1;
    double first[COMPONENTS_MAX], second[COMPONENTS_MAX];
    double *a = c->rotation + i * k, *b = c->rotation + j * k;
    for (int l = 0; l < k; l++) {
        first[l] = cosine * a[l] + sine * b[l];
        second[l] = sign * (cosine * b[l] - sine * a[l]);
    }
    const double of_first = span_deviance(c->span, first, c->work),
                 of_second = span_deviance(c->span, second, c->work);
    if (of_first + of_second - c->deviances[i] - c->deviances[j] >
        -2 * temperature * log(rng_uniform(&c->rng)))
        return;
    COPY(a, first, k);
    COPY(b, second, k);
    c->deviances[i] = of_first;
    c->deviances[j] = of_second;
}

/* The standard deviation of the deviance over random directions. */
static double deviance_spread(Chain *c) {
    enum { DIRECTIONS = 16 };
    double deviances[DIRECTIONS], direction[COMPONENTS_MAX], variance = 0;
    for (int i = 0; i < DIRECTIONS; i++) {
        rng_unit_vector(&c->rng, direction, c->span->count);
        deviances[i] = span_deviance(c->span, direction, c->work);
    }
    for (int i = 0; i < DIRECTIONS; i++)
        variance += square(deviances[i] - mean_of(deviances, DIRECTIONS)) / DIRECTIONS;
    return sqrt(variance);
}

static void run_chain(Chain *c, bool from_identity) {
    const int k = c->span->count,
              stretch = (int)smaller(MOVES_MAX, MOVES_PER_PAIR * k * (k - 1) / 2) / (4 * DRAWS) + 1;
    const double first = fmax(final_temperature, first_temperature_share * deviance_spread(c));
    for (int j = 0; j < k; j++) {
        c->rotation[j * k + j] = 1;
        c->deviances[j] = span_deviance(c->span, c->rotation + j * k, c->work);
    }
    for (int stage = -3 * DRAWS; stage < DRAWS; stage++) {
        const double cooling = from_identity ? 0 : fmax(0, -stage / (3.0 * DRAWS)),
                     temperature = final_temperature * pow(first / final_temperature, cooling);
        for (int move = 0; move < stretch; move++)
            try_move(c, temperature);
        if (stage < 0) continue;
        COPY(c->draws + stage * k * k, c->rotation, k * k);
        c->mean_deviance += mean_of(c->deviances, k) * k / DRAWS;
    }
}

typedef struct {
    const Job *job;
    int count;
    double *gram; /* of the signals */
    double *images, *cosines;
} Matcher;

static double signal_norm(const Matcher *m, const double *row) {
    double image[COMPONENTS_MAX];
    matrix_vector(m->gram, m->count, m->count, AS_IS, row, image);
    return sqrt(dot(row, image, m->count)) + 1e-300;
}

/* A draw gives the spikes in any order and with either sign. This pairs them with the reference's,
 * and adds them to `sum` and their cosines to `agreements`, with the weight. */
static planted_status add_draw(const Matcher *m, const double *reference, const double *draw,
                               double weight, double *sum, double *agreements) {
    const int k = m->count;
    double norms[COMPONENTS_MAX];
    int partners[COMPONENTS_MAX];
    matrix_product(k, k, k, 1, reference, AS_IS, m->gram, AS_IS, 0, m->images);
    for (int j = 0; j < k; j++)
        norms[j] = signal_norm(m, draw + j * k);
    for (int i = 0; i < k; i++) {
        const double norm = signal_norm(m, reference + i * k);
        for (int j = 0; j < k; j++)
            m->cosines[i * k + j] = fabs(dot(m->images + i * k, draw + j * k, k)) / norm / norms[j];
    }
    TRY(best_assignment(m->cosines, k, partners, m->job->scratch, m->job->error));
    for (int i = 0; i < k; i++) {
        const double *row = draw + partners[i] * k;
        add_scaled(sum + i * k, copysign(weight, dot(m->images + i * k, row, k)), row, k);
        agreements[i] += weight * m->cosines[i * k + partners[i]];
    }
    return PLANTED_OK;
}

static planted_status summarise(const Job *job, const Chain *chains, Rows signals, Unmixing *u) {
    const int k = (int)signals.count;
    const Matcher matcher = {job, k, NEW(job->scratch, double, k *k),
                             NEW(job->scratch, double, k *k), NEW(job->scratch, double, k *k)};
    double *sum = NEW(job->scratch, double, k *k), weights[CHAINS], unused[COMPONENTS_MAX] = {0};
    TRY(job_memory(job));
    for (int i = 0; i < k * k; i++)
        matcher.gram[i] = dot_f32(signals.data + i / k * signals.stride,
                                  signals.data + i % k * signals.stride, signals.width);
    for (int c = 0; c < CHAINS; c++)
        weights[c] = -chains[c].mean_deviance / (2 * final_temperature);
    softmax(weights, CHAINS);
    /* The rotation nearest to the best chain's mean. */
    const Chain *best = chains + largest_at(weights, CHAINS);
    for (int d = 0; d < DRAWS; d++)
        TRY(add_draw(&matcher, best->rotation, best->draws + d * k * k, 1.0 / DRAWS, sum, unused));
    TRY(nearest_orthogonal(COPY(u->rotation, sum, k * k), k, job->error));
    for (int c = 0; c < CHAINS; c++)
        for (int d = 0; d < DRAWS; d++)
            TRY(add_draw(&matcher, u->rotation, chains[c].draws + d * k * k, weights[c] / DRAWS,
                         sum, u->cosines));
    return PLANTED_OK;
}

planted_status unmix(const Job *job, const Span *span, Rows signals, Unmixing *unmixing) {
    const int k = span->count;
    *unmixing = (Unmixing){NEW(job->scratch, double, k *k), NEW(job->scratch, double, k)};
    const ArenaBlock *mark = job->scratch->newest;
    Chain chains[CHAINS];
    for (int c = 0; c < CHAINS; c++)
        chains[c] = (Chain){span, rng_open((RngKey){job->seed, PURPOSE_CHAINS, (uint64_t)c + 1}),
                            NEW(job->scratch, double, k *k), NEW(job->scratch, double, DRAWS *k *k),
                            .work = NEW(job->scratch, float, span_work_size(span))};
    TRY(job_memory(job));
#pragma omp parallel for num_threads(job->threads) schedule(dynamic)
    for (int c = 0; c < CHAINS; c++)
        run_chain(chains + c, c == 0);
    TRY(summarise(job, chains, signals, unmixing));
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}
