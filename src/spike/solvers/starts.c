#include "spike/solvers/starts.h"

#include "linalg/vectors.h"
#include "spike/solvers/scan.h"

/* With an open count, at most this many spikes are sought beyond those that PCA sees. It bounds the
 * time and the memory. */
enum { FAINT_SPIKES_MAX = 24 };

/* Rounds in which each template in turn is exchanged for the best one, given the others. */
enum { EXCHANGE_ROUNDS = 8 };

CandidateSearch search_for(const Problem *problem, const Templates *templates,
                           const double *diagonal, int visible, double level) {
    const Observation *o = problem->observation;
    const Structure named = problem->options->structure;
    const int asked = o->settings->components,
              most = asked ? asked : (int)smaller(COMPONENTS_MAX, visible + FAINT_SPIKES_MAX);
    const bool learns = !problem->prior && named != STRUCTURE_NONE;
    CandidateSearch search = {.least = (int)larger(1, asked),
                              .most = most,
                              .searched = most,
                              .level = level,
                              .is_lone = asked == 1};
    if (learns && named != STRUCTURE_SPARSE) search.shape = &o->shape;
    if (learns && named != STRUCTURE_SMOOTH && named != STRUCTURE_PERIODIC)
        search.diagonal = diagonal;
    if (templates)
        search.likely = (Rows){templates->directions, templates->rank, o->length, o->length};
    return search;
}

planted_status search_observation(const Problem *problem, int count, double level) {
    Observation *o = problem->observation;
    if (problem->candidates->count >= larger(1, count)) return PLANTED_OK;
    if (problem->prior) TRY(scan_templates(problem));
    CandidateSearch search = search_for(problem, problem->prior ? &problem->scan->templates : NULL,
                                        o->diagonal, o->top.count, level);
    if (count) search.least = search.most = search.searched = count;
    if (!o->noise_model.heavy_tails) search.sparse_starts = problem->sparse_starts;
    search.matrix = observation_matrix(o);
    search.regime = regime_of(o);
    search.leading = spectrum_of(&o->top);
    search.whitener = &o->noise_model.signal;
    return find_candidates(problem->job, &search, problem->candidates);
}

/* Adds to each template's score what a spike along template `pick` gives it. */
static void add_spike(const Templates *t, int64_t pick, double spike, float *scores) {
    float cosines[TEMPLATES_MAX];
    kernels()->dot_rows(&(Rows){t->coordinates, t->count, t->rank, t->rank}, NULL,
                        t->coordinates + pick * t->rank, cosines);
    times_f32(cosines, cosines, cosines, t->count);
    add_scaled_f32(scores, spike, cosines, t->count);
}

/* M is fitted by a sum of the templates' outer products, by least squares. */
planted_status start_from_templates(const Problem *problem, float *starts) {
    TRY(scan_templates(problem));
    const Templates *t = &problem->scan->templates;
    const int64_t n = problem->bank->length;
    const int k = problem->count;
    int64_t picks[COMPONENTS_MAX] = {0};
    double spikes[COMPONENTS_MAX] = {0};
    float scores[TEMPLATES_MAX];
    COPY(scores, problem->scan->scores, t->count);
    for (int turn = 0; turn < EXCHANGE_ROUNDS * k; turn++) {
        const int j = turn % k;
        float free_scores[TEMPLATES_MAX];
        add_spike(t, picks[j], spikes[j], scores);
        COPY(free_scores, scores, t->count);
        for (int other = 0; other < smaller(turn, k); other++)
            if (other != j) free_scores[picks[other]] = -INFINITY;
        for (int64_t i = 0; i < t->count; i++)
            if (free_scores[i] > free_scores[picks[j]]) picks[j] = i;
        /* The first picks leave a share for those to come. No spike is fainter than the noise's own
         * fluctuation, which is the scores' unit. */
        spikes[j] = fmax(1, scores[picks[j]] / (double)larger(1, k - turn));
        add_spike(t, picks[j], -spikes[j], scores);
    }
    for (int j = 0; j < k; j++)
        scale_f32(starts + j * n, sqrt(spikes[j] * null_spread(regime_of(problem->observation))),
                  problem->bank->units + picks[j] * n, n);
    return PLANTED_OK;
}
