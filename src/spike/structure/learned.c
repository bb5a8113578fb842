/* The weights minimise the estimated risk of the blend. So it is
 * about as good as the best of the estimates, and better where their errors differ. */
#include "spike/structure/learned.h"

#include "linalg/vectors.h"

/* Added to a family's risk, in units of the noise's variance. A flexible family fits noise better
 * than its degrees of freedom say, and message passing feeds that back. They are empirical; see
 * bench/structure_constants.py. */
static const double smooth_handicap = 4, flexible_handicap = 10;

/* A family is not tried again once its risk is above the best by this share of the best, and by
 * this much besides. */
static const double contender_share = 0.5, contender_margin = 30;

/* With this share of the entries in play, most have a neighbour that is too. */
static const double dense_share = 0.3;

/* It is a convention, and decides only a name. */
static const double periodic_weight_min = 0.8;

/* Exchanges of weight between all pairs of estimates. A few reach the minimum to rounding. */
enum { EXCHANGES = 12 };

static void create_fit(Arena *arena, int64_t n, FamilyFit *fit) {
    *fit = (FamilyFit){.signal = NEW(arena, float, n),
                       .variances = NEW(arena, float, n),
                       .white = NEW(arena, float, n)};
}

planted_status learned_create(const Job *job, const Families *families, Learned *learned) {
    *learned = (Learned){families, .work = NEW(job->scratch, float, families->work_size)};
    for (int i = 0; i < FITS_MAX; i++)
        create_fit(job->scratch, families->length, learned->fits + i);
    return job_memory(job);
}

planted_status learned_posterior_create(const Job *job, int64_t length,
                                        LearnedPosterior *posterior) {
    *posterior = (LearnedPosterior){.contenders = structures_named(STRUCTURE_AUTO)};
    create_fit(job->scratch, length, &posterior->blend);
    return job_memory(job);
}

static double handicap(Structure structure) {
    return structure == STRUCTURE_NONE     ? 0
           : structure == STRUCTURE_SMOOTH ? smooth_handicap
                                           : flexible_handicap;
}

/* Neighbouring entries are confounded under an autoregression, and a mean-field fit ignores that.
 * This matters once many of them are in play, and then the flat spectra of the smooth family serve.
 */
static bool is_unreliable(const Families *all, const FamilyFit *fit) {
    return fit->structure >= STRUCTURE_SPARSE && all->whitener->bands > 1 &&
           fit->freedom > dense_share * all->live;
}

typedef struct {
    int count;
    double risks[FITS_MAX];
    double distances[FITS_MAX][FITS_MAX]; /* squared, between the estimates */
    double weights[FITS_MAX];
} Blend;

static double squared_distance(const float *a, const float *b, int64_t n, float *work) {
    mix_f32(work, 1, a, -1, b, n);
    return dot_f32(work, work, n);
}

/* The blend's risk is the weighted mean of the risks, less half that of the distances between all
 * pairs. Returns it. */
static double find_weights(Blend *b, int best, int excluded) {
    double *w = b->weights, value = 0;
    w[best] = 1;
    for (int exchange = 0; exchange < EXCHANGES; exchange++)
        for (int i = 0; i < b->count; i++)
            for (int j = 0; j < i; j++) {
                if (i == excluded || j == excluded || !(b->distances[i][j] > 0)) continue;
                const double slope = b->risks[i] - b->risks[j] -
                                     (dot(b->distances[i], w, b->count) -
                                      dot(b->distances[j], w, b->count)),
                             move = clamp(-slope / (2 * b->distances[i][j]), -w[i], w[j]);
                w[i] += move;
                w[j] -= move;
            }
    for (int i = 0; i < b->count; i++)
        value += w[i] * (b->risks[i] - dot(b->distances[i], w, b->count) / 2);
    return value;
}

static void mix_fits(const Learned *l, const Blend *b, FamilyFit *blend) {
    const int64_t n = l->families->length;

    ZERO(blend->signal, n);
    ZERO(blend->variances, n);
    ZERO(blend->white, n);
    blend->freedom = 0;
    for (int i = 0; i < b->count; i++) {
        const FamilyFit *fit = l->fits + i;
        const double weight = b->weights[i];
        if (weight == 0) continue;
        add_scaled_f32(blend->signal, weight, fit->signal, n);
        add_scaled_f32(blend->variances, weight, fit->variances, n);
        add_scaled_f32(blend->white, weight, fit->white, n);
        blend->freedom += weight * fit->freedom;
    }
}

/* A smooth signal also has few large cosines, so one is called periodic only if that family all but
 * makes the blend. */
static Structure name_of(const Learned *l, const Blend *b, int best) {
    int named = best;
    if (l->fits[best].structure == STRUCTURE_PERIODIC && b->weights[best] < periodic_weight_min)
        for (int i = 0; i < b->count; i++)
            if (i != best && l->fits[i].structure != STRUCTURE_NONE &&
                (named == best || b->risks[i] < b->risks[named]))
                named = i;
    return l->fits[named].structure;
}

void learned_denoise(Learned *l, Structures wanted, const float *f, LearnedPosterior *posterior) {
    const Families *all = l->families;
    const int64_t n = all->length;
    Blend b = {.count = fit_families(all, wanted & all->available, f, l->fits, l->work)};
    int best = 0;
    for (int i = 0; i < b.count; i++) {
        const FamilyFit *fit = l->fits + i;
        b.risks[i] = squared_distance(fit->white, f, n, l->work) +
                     2 * (fit->freedom + fit->parameters) - all->live + handicap(fit->structure) +
                     (b.count > 1 && is_unreliable(all, fit) ? all->live : 0);
        if (b.risks[i] < b.risks[best]) best = i;
        for (int j = 0; j < i; j++)
            b.distances[i][j] = b.distances[j][i] =
                squared_distance(fit->white, l->fits[j].white, n, l->work);
    }
    /* Undoing a whitener would magnify the noise that `none` keeps, so it joins no blend there. */
    const bool none_is_apart =
        l->fits[0].structure == STRUCTURE_NONE && !whitener_is_diagonal(all->whitener);
    if (none_is_apart && best == 0) b.count = 1;
    posterior->risk = find_weights(&b, best, none_is_apart ? 0 : -1);
    mix_fits(l, &b, &posterior->blend);
    posterior->blend.structure = name_of(l, &b, best);
    posterior->contenders = wanted & all->available & STRUCTURE_BIT(STRUCTURE_NONE);
    const double bar = b.risks[best] + contender_share * l->fits[best].freedom + contender_margin;
    for (int i = 0; i < b.count; i++)
        if (b.weights[i] > 0 || b.risks[i] < bar)
            posterior->contenders |= STRUCTURE_BIT(l->fits[i].structure);
}
