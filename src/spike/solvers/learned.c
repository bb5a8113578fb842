#include "spike/solvers/learned.h"

#include "linalg/rotation.h"
#include "linalg/vectors.h"
#include "spike/solvers/messages.h"
#include "spike/solvers/methods.h"
#include "spike/solvers/starts.h"
#include "spike/structure/learned.h"

#include <omp.h>

/* The rounds are a budget, and the last of them are averaged. Every family is tried in the first
 * few, and afterwards only those in contention. A start from the loud columns has some rounds
 * before those. See bench/structure_constants.py. */
enum { ROUNDS = 14, AVERAGED_ROUNDS = 6, OPEN_ROUNDS = 2, SPARSE_ROUNDS = 5 };

/* A candidate from a subspace is evidence of structure below this p-value. A higher one would cost
 * faint spikes without structure; see bench/structure_constants.py. */
static const double evidence_level = 0.1;

/* Above this p-value the top eigenvector is seldom worth much, so any subspace is the better bet.
 */
static const double hopeless_level = 0.3;

/* The sparse family fits noise too, so another start must reach a score this much higher. It is
 * empirical; see bench/structure_constants.py. */
static const double sparse_gain_min = 15;

/* No spike can be much above the top eigenvalue's; sampling error is far within this factor. */
static const double diverged_ratio = 4;

/* The p-value belongs to the first start. So if that is a finding, another's estimate must have
 * this squared cosine with its own. A significant principal component has about twice as much with
 * its spike, and an unrelated vector next to none. */
static const double agreement_min = 0.08;

/* A spike has converged once a round moves it by less than this share of its own error, in squares.
 */
static const double settled_share = 0.003;

/* A family that is named may shrink noise to nothing. So much of the messages is kept, for the next
 * round to have a direction. */
static const double kept_share = 1e-4;

/* Sparse spikes are tried in their sparsest basis, which is kept if it lowers the risk by this much
 * for each. A rotation's angles would gain about 2 apiece by chance. */
static const double rotation_gain_min = 10;

static const Structures of_entries =
    STRUCTURE_BIT(STRUCTURE_NONE) | STRUCTURE_BIT(STRUCTURE_SPARSE) |
    STRUCTURE_BIT(STRUCTURE_NONNEG) | STRUCTURE_BIT(STRUCTURE_CLUSTERED);

/* One spike's posterior, in units of the messages' noise. */
typedef struct {
    LearnedPosterior latest;
    Structures wanted;
    bool has_settled;

    /* Sums over the rounds that are averaged. The direction and the estimate are the solution's. */
    int rounds, votes[STRUCTURE_COUNT];
    double score, freedom;
} Track;

typedef struct {
    const Problem *problem;
    Families families;
    int threads;
    Learned *denoisers; /* one for each thread */
    Track *tracks;
    Messages messages;
    float *seen, *means; /* count x length, in the rotated basis */
    double *rotation;    /* NULL unless the basis is the sparse one */
} State;

static planted_status begin(const Problem *problem, Solution *solutions, State *s) {
    const Job *job = problem->job;
    const Observation *o = problem->observation;
    const int64_t n = o->length, k = problem->count;
    const double value = o->top.values[0] / o->noise,
                 most_score = o->model == MODEL_WIGNER ? (double)n * square(value)
                                                       : o->freedom * value / o->noise;
    *s = (State){problem,
                 .threads = (int)smaller(job->threads, k),
                 .denoisers = NEW(job->scratch, Learned, job->threads),
                 .tracks = NEW(job->scratch, Track, k),
                 .seen = NEW(job->scratch, float, k *n),
                 .means = NEW(job->scratch, float, k *n)};
    TRY(families_create(job, &o->shape, &o->noise_model.signal,
                        structures_named(problem->options->structure), most_score, &s->families));
    for (int thread = 0; thread < s->threads; thread++)
        TRY(learned_create(job, &s->families, s->denoisers + thread));
    for (int j = 0; j < k; j++) {
        TRY(learned_posterior_create(job, n, &s->tracks[j].latest));
        TRY(estimate_create(job, n, &solutions[j].estimate));
    }
    return messages_create(problem, &s->messages);
}

static void denoise_all(State *s) {
    const Messages *m = &s->messages;
    const int64_t n = s->families.length, k = m->count;
    if (s->rotation) messages_combine(m, s->rotation, AS_IS, m->f, s->seen);
    scale_f32(s->seen, 1 / sqrt(m->noise_variance), s->rotation ? s->seen : m->f, k * n);
#pragma omp parallel for num_threads(s->threads) if (s->threads > 1) schedule(dynamic)
    for (int64_t j = 0; j < k; j++) {
        Track *track = s->tracks + j;
        FamilyFit *blend = &track->latest.blend;
        float *mean = s->means + j * n;
        learned_denoise(s->denoisers + omp_get_thread_num(), track->wanted, s->seen + j * n,
                        &track->latest);
        add_scaled_f32(blend->white, kept_share, s->seen + j * n, n);
        blend->freedom += kept_share * s->families.live;
        add_scaled_f32(mean, -1, blend->white, n);
        track->has_settled = dot_f32(mean, mean, n) < settled_share * blend->freedom;
        COPY(mean, blend->white, n);
    }
}

static double total_risk(const State *s) {
    double risk = 0;
    for (int j = 0; j < s->messages.count; j++)
        risk += s->tracks[j].latest.risk;
    return risk;
}

/* The likelihood fixes only the spikes' span. Sparse spikes of like amplitude are mixed in the
 * principal basis, and less sparse there, so a prior on the entries can undo that. */
static planted_status try_sparse_basis(State *s) {
    const Job *job = s->problem->job;
    const int k = s->messages.count;
    const Structures entry_families = s->families.available & of_entries;
    bool moves[COMPONENTS_MAX];
    Structures wanted[COMPONENTS_MAX];
    int count = 0;
    for (int j = 0; j < k; j++)
        count += moves[j] = STRUCTURE_BIT(s->tracks[j].latest.blend.structure) & of_entries &&
                            j < s->problem->found;
    if (count < 2 || !(entry_families & ~STRUCTURE_BIT(STRUCTURE_NONE)) ||
        !whitener_is_diagonal(s->families.whitener))
        return PLANTED_OK;
    const double before = total_risk(s);
    s->rotation = NEW(job->scratch, double, k *k);
    TRY(job_memory(job));
    quartimax(s->means, k, s->families.length, moves, s->rotation);
    for (int j = 0; j < k; j++) {
        wanted[j] = s->tracks[j].wanted;
        s->tracks[j].wanted = moves[j] ? entry_families : s->tracks[j].latest.contenders;
    }
    denoise_all(s);
    if (total_risk(s) < before - rotation_gain_min * count) return PLANTED_OK;
    s->rotation = NULL;
    for (int j = 0; j < k; j++)
        s->tracks[j].wanted = wanted[j];
    denoise_all(s);
    return PLANTED_OK;
}

/* Hands the posterior means back, in the messages' own basis. */
static void send_means(State *s) {
    Messages *m = &s->messages;
    const int64_t k = m->count;
    const double *r = s->rotation;
    ZERO(m->onsager, k * k);
    for (int64_t j = 0; j < k; j++) {
        const double term = sqrt(m->noise_variance) * s->tracks[j].latest.blend.freedom;
        for (int64_t l = 0; r && l < k; l++)
            add_scaled(m->onsager + l * k, term * r[j * k + l], r + j * k, k);
        if (!r) m->onsager[j * k + j] = term;
    }
    if (r)
        messages_combine(m, r, TRANSPOSED, s->means, m->v);
    else
        COPY(m->v, s->means, k * s->families.length);
}

static void add_round(int64_t n, Track *track, Solution *solution) {
    const FamilyFit *blend = &track->latest.blend;
    const double sign = dot_f32(solution->direction, blend->white, n) < 0 ? -1 : 1;
    track->rounds++;
    track->votes[blend->structure]++;
    track->score += dot_f32(blend->white, blend->white, n);
    track->freedom += blend->freedom;
    add_scaled_f32(solution->direction, sign, blend->white, n);
    for (int64_t i = 0; i < n; i++) {
        solution->estimate.mean[i] += sign * blend->signal[i];
        solution->estimate.variances[i] += blend->variances[i];
    }
}

/* A subspace gave its candidate on the evidence of structure. Weak messages would let go of that,
 * and drift to PCA's fixed point. So `none` is not offered to such a spike, and one from the loud
 * columns begins under the sparse family alone. */
static Structures offered(const State *s, const Candidate *start, int round) {
    const Structures all = s->families.available, sparse = STRUCTURE_BIT(STRUCTURE_SPARSE),
                     structured = all & ~STRUCTURE_BIT(STRUCTURE_NONE);
    if (start->source == FROM_LOUD && round <= SPARSE_ROUNDS && all & sparse) return sparse;
    const bool is_evidence =
        start->p_value < evidence_level || start->whole_p_value > hopeless_level;
    return start->source != FROM_WHOLE && is_evidence && structured ? structured : all;
}

static int sparse_rounds_of(const Candidates *starts, int count) {
    for (int j = 0; j < count; j++)
        if (starts->each[j].source == FROM_LOUD) return SPARSE_ROUNDS;
    return 0;
}

static planted_status iterate(State *s, const Candidates *starts, Solution *solutions) {
    const int k = s->messages.count, open = sparse_rounds_of(starts, k) + OPEN_ROUNDS;
    TRY(messages_begin_at(&s->messages, starts));
    for (int round = 1;; round++) {
        for (int j = 0; j < k; j++)
            s->tracks[j].wanted = round <= open ? offered(s, starts->each + j, round)
                                                : s->tracks[j].latest.contenders;
        denoise_all(s);
        if (round == open && k > 1) TRY(try_sparse_basis(s));
        bool has_settled = round >= open;
        for (int j = 0; j < k; j++)
            has_settled &= s->tracks[j].has_settled;
        for (int j = 0; j < k && (has_settled || round > ROUNDS - AVERAGED_ROUNDS); j++)
            add_round(s->families.length, s->tracks + j, solutions + j);
        if (has_settled || round == ROUNDS) return PLANTED_OK;
        send_means(s);
        TRY(messages_pass(&s->messages, false));
    }
}

/* The squared norm that the sparse family reaches from a start, less the degrees of freedom that it
 * spends. That is about twice its log evidence. */
static planted_status sparse_score(State *s, const Candidates *start, double *score) {
    s->tracks->wanted = STRUCTURE_BIT(STRUCTURE_SPARSE);
    TRY(messages_begin_at(&s->messages, start));
    for (int round = 1;; round++) {
        denoise_all(s);
        if (round == SPARSE_ROUNDS) break;
        send_means(s);
        TRY(messages_pass(&s->messages, false));
    }
    *score = dot_f32(s->means, s->means, s->families.length) - s->tracks->latest.blend.freedom;
    return PLANTED_OK;
}

/* A faint sparse spike is found from some starts and not from others, and no eigenvalue says
 * which. So a lone spike is tried from each. */
static planted_status try_sparse_starts(State *s, Solution *solution) {
    const Candidates *starts = s->problem->sparse_starts;
    const int64_t n = s->families.length;
    double best =
        fmax(0, s->tracks->score - s->tracks->freedom) / s->tracks->rounds + sparse_gain_min;
    int chosen = -1;
    for (int i = 0; i < starts->count && s->families.available & STRUCTURE_BIT(STRUCTURE_SPARSE);
         i++) {
        double score = 0;
        TRY(sparse_score(s, &(Candidates){1, starts->each + i, starts->vectors + i * n}, &score));
        const double agreement = squared_cosine_f32(s->means, solution->direction, n);
        if (score <= best || (s->problem->found && agreement < agreement_min)) continue;
        chosen = i;
        best = score;
    }
    if (chosen < 0) return PLANTED_OK;
    Candidate start = starts->each[chosen];
    start.source = FROM_LOUD;
    start.p_value = 0;
    *s->tracks = (Track){.latest = s->tracks->latest};
    ZERO(solution->direction, n);
    ZERO(solution->estimate.mean, n);
    ZERO(solution->estimate.variances, n);
    return iterate(s, &(Candidates){1, &start, starts->vectors + chosen * n}, solution);
}

static void finish(const Observation *o, const Track *track, Solution *solution) {
    const int64_t n = o->length;
    const double score = track->score / track->rounds, freedom = track->freedom / track->rounds;
    Estimate *e = &solution->estimate;
    for (Structure s = STRUCTURE_NONE; s < STRUCTURE_COUNT; s++)
        if (track->votes[s] > track->votes[solution->structure]) solution->structure = s;
    normalise_f32(solution->direction, n);
    solution->cosine = sqrt(score / (score + freedom));
    solution->spike = spike_along_estimate(regime_of(o), score) / square(solution->cosine);
    for (int64_t i = 0; i < n; i++) {
        e->mean[i] *= column_is_active(o, i) / (double)track->rounds;
        e->variances[i] *= column_is_active(o, i) / (double)track->rounds;
    }
    const double known = dot(e->mean, e->mean, n);
    e->energy =
        solution->spike * (known + mean_of(e->variances, n) * (double)n) / (score + freedom);
    e->has_error = true;
    /* Without structure only the whitened direction is known, and it is restored as PCA's is. */
    if (track->votes[STRUCTURE_NONE] == track->rounds || !(known > 0) ||
        (track->votes[STRUCTURE_NONE] && !whitener_is_diagonal(&o->noise_model.signal)))
        *e = (Estimate){0};
    choose_positive_sign(n, solution);
}

/* Where the noise is both correlated and uneven, no family's basis is near to orthogonal, and the
 * messages can lose a faint spike. Two fair estimates of one finding share more than this squared
 * cosine. */
static const double kept_start_min = 0.25;

static bool has_lost_finding(const Problem *problem, const Solution *solutions) {
    const Observation *o = problem->observation;
    double kept = 0;
    for (int j = 0; j < problem->count; j++)
        kept += square(dot_f32(solutions[j].direction, problem->candidates->vectors, o->length));
    return problem->found && !whitener_is_diagonal(&o->noise_model.signal) && kept < kept_start_min;
}

/* Sets `has_structure` if the solutions are any better than PCA's. */
static planted_status learn(const Problem *problem, Solution *solutions, bool *has_structure) {
    State s;
    double total = 0;
    solutions_reset(problem, METHOD_AMP, solutions);
    TRY(search_observation(problem, problem->count, 0));
    if (problem->candidates->count < problem->count) return PLANTED_OK;
    TRY(begin(problem, solutions, &s));
    TRY(iterate(&s, problem->candidates, solutions));
    if (problem->count == 1) TRY(try_sparse_starts(&s, solutions));
    for (int j = 0; j < problem->count; j++) {
        finish(problem->observation, s.tracks + j, solutions + j);
        solutions[j].basis = s.rotation ? BASIS_SPARSE : BASIS_ORTHOGONAL;
        *has_structure |= solutions[j].structure != STRUCTURE_NONE;
        total += solutions[j].spike;
    }
    /* Spikes far beyond what the data hold mean that the messages diverged. */
    *has_structure &=
        total < diverged_ratio * problem->count * top_spike(problem->observation, 0) &&
        !has_lost_finding(problem, solutions);
    return PLANTED_OK;
}

planted_status solve_learned(const Problem *problem, Solution *solutions) {
    const Observation *o = problem->observation;
    Problem leading = *problem;
    bool has_structure = false;
    TRY(leave_tail_to_pca(&leading, solutions));

    if (problem->options->structure != STRUCTURE_NONE && noise_is_resolved(o))
        TRY(learn(&leading, solutions, &has_structure));
    /* An open count may pass the eigenvectors that were found. */
    if (has_structure || (solutions->cosine > 0 && problem->count > o->top.found))
        return PLANTED_OK;
    solutions_reset(problem, METHOD_PCA, solutions);
    return solve_pca(problem, solutions);
}
