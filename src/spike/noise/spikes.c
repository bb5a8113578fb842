#include "spike/noise/spikes.h"

#include "base/order.h"
#include "linalg/vectors.h"
#include "spike/data/shifts.h"
#include "spike/noise/autoregression.h"

/* Whitening may push a weak spike below the noise's edge, so by convention one in this many may
 * go. */
enum { COMPONENTS_PER_LOSS = 4 };

/* A component with this share of its energy in one column is that column's noise. */
static const double one_column_share = 0.7;

/* Stationary noise has as much variance along a shifted copy of a component as along the component.
 * Without the stronger components it keeps about a half, and with sampling error a third. Spikes
 * keep less than this share. Among more components than these, that of noise too can be low. */
static const double shifted_share_max = 0.15;
enum { SHIFTED_COPIES = 4, SHIFTED_COMPONENTS_MAX = 16 };

/* Whether the median component has its own place in the sample. */
static planted_status are_placed(NoiseFit *fit, bool *placed) {
    Samples *s = fit->samples;
    const Components *c = &fit->components;
    const ArenaBlock *mark = s->job->scratch->newest;
    const int64_t n = s->length, count = SHIFTED_COPIES * c->count;
    const double variance = square(c->regime.noise);
    *placed = false;
    if (c->count == 0 || c->count >= SHIFTED_COMPONENTS_MAX) return PLANTED_OK;
    float *copies = NEW(s->job->scratch, float, count *n),
          *images = NEW(s->job->scratch, float, count *n);
    double shares[SHIFTED_COMPONENTS_MAX] = {0};
    WhitenedCovariance covariance;
    TRY(whitened_open(s, all_sets(s), &fit->columns.whitener, count, &covariance));
    for (int k = 0; k < c->count; k++)
        spread_copies(&s->shape, c->vectors + k * n, SHIFTED_COPIES,
                      copies + k * SHIFTED_COPIES * n);
    TRY(whitened_apply(&covariance, copies, count, images));
    for (int64_t i = 0; i < count; i++) {
        const int64_t k = i / SHIFTED_COPIES;
        double excess = dot_f32(copies + i * n, images + i * n, n) - variance;
        for (int64_t earlier = 0; earlier < k; earlier++)
            excess -= (c->values[earlier] - variance) *
                      square(dot_f32(copies + i * n, c->vectors + earlier * n, n));
        shares[k] += excess / c->spikes[k] / SHIFTED_COPIES;
    }
    *placed = quickselect(shares, c->count, c->count / 2) < shifted_share_max;
    arena_rewind(s->job->scratch, mark);
    return PLANTED_OK;
}

/* Spikes still stand out after an autoregression has whitened the rows, whereas the components of
 * stationary noise do not, nor the sine and cosine of mains hum. */
static planted_status survive_whitening(NoiseFit *fit, bool *survive) {
    Samples *s = fit->samples;
    const ArenaBlock *mark = s->job->scratch->newest;
    Autoregression trial;
    Components after;
    TRY(autoregression_create(s, &trial));
    TRY(components_create(s, fit->components.capacity, &after));
    TRY(autoregression_fit(s, stationary_columns(fit), NULL, false, &trial));
    TRY(find_components(s, all_sets(s), &trial.whitener, &after));
    *survive = after.count >= fit->components.count - fit->components.count / COMPONENTS_PER_LOSS;
    arena_rewind(s->job->scratch, mark);
    return PLANTED_OK;
}

/* Strong smooth spikes bend the autoregression so far that it swallows the weaker ones, so their
 * places are looked at first. */
static planted_status components_survive(NoiseFit *fit, bool *survive) {
    TRY(are_placed(fit, survive));
    return *survive ? PLANTED_OK : survive_whitening(fit, survive);
}

static bool has_one_column(const Components *c, int64_t length) {
    for (int64_t i = 0; i < c->count * length; i++)
        if (square(c->vectors[i]) > one_column_share) return true;
    return false;
}

static planted_status are_spikes(NoiseFit *fit, bool is_levelled, bool *spikes) {
    Samples *s = fit->samples;
    const Components *c = &fit->components;
    Diagnostics diagnostics;
    *spikes = is_levelled || !has_one_column(c, s->length);
    if (!*spikes) return PLANTED_OK;
    TRY(diagnostics_create(s, &diagnostics));
    diagnostics.cells_max = fit->diagnostics.cells_max;
    TRY(diagnose_noise(s, &fit->columns.whitener, c, c->count, &diagnostics));
    *spikes = is_levelled || !diagnostics.influential_row;
    if (!*spikes || !diagnostics.correlated || fit->settings->model != NOISE_AUTO)
        return PLANTED_OK;
    /* Loud rows would survive whitening too. */
    return (diagnostics.uneven_rows && !is_levelled ? are_placed : components_survive)(fit, spikes);
}

planted_status find_further_spikes(NoiseFit *fit, bool is_levelled) {
    Samples *s = fit->samples;
    Components *c = &fit->components;
    for (;;) {
        const int wanted = components_wanted(c, fit->settings->most_spikes);
        bool spikes = false;
        if (wanted > c->capacity) TRY(are_spikes(fit, is_levelled, &spikes));
        if (!spikes) return PLANTED_OK;
        TRY(components_grow(s->job, s->length, wanted, c));
        TRY(find_components(s, all_sets(s), &fit->columns.whitener, c));
    }
}

/* Whether the spikes that are asked for explain what correlation there is. Stationary noise never
 * has so low a rank, unless it is an offset of each row. A smooth spike correlates neighbours long
 * before PCA can see it. */
static planted_status asked_spikes_explain(NoiseFit *fit, bool *explain) {
    Samples *s = fit->samples;
    const Whitener *whitener = &fit->columns.whitener;
    const int asked = fit->settings->spikes;
    Diagnostics diagnostics;
    TRY(diagnostics_create(s, &diagnostics));
    diagnostics.cells_max = fit->diagnostics.cells_max;
    diagnostics.correlated = fit->diagnostics.correlated;
    if (fit->components.count > asked)
        TRY(diagnose_noise(s, whitener, &fit->components, asked, &diagnostics));
    if (diagnostics.correlated && fit->components.count <= asked) {
        Candidates candidates;
        Components smooth;
        TRY(search_rows(
            s, all_sets(s), whitener, &fit->components,
            (CandidateSearch){.shape = &s->shape, .least = asked, .most = asked, .searched = asked},
            &candidates));
        TRY(components_from(s, &fit->components, &candidates, &smooth));
        TRY(diagnose_noise(s, whitener, &smooth, smooth.count, &diagnostics));
    }
    *explain = !diagnostics.correlated;
    return PLANTED_OK;
}

planted_status test_correlation(NoiseFit *fit, bool *correlated) {
    const ArenaBlock *mark = fit->samples->job->scratch->newest;
    bool explained = false;
    TRY(asked_spikes_explain(fit, &explained));
    if (!explained && !fit->diagnostics.correlated) TRY(components_survive(fit, &explained));
    if (explained) fit->diagnostics.correlated = false;
    *correlated = !explained;
    arena_rewind(fit->samples->job->scratch, mark);
    return PLANTED_OK;
}

planted_status with_sparse_spikes(NoiseFit *fit, Components *components) {
    Samples *s = fit->samples;
    Components *principal = &fit->components;
    Candidates candidates;
    TRY(search_rows(s, all_sets(s), &fit->columns.whitener, principal,
                    (CandidateSearch){.diagonal = principal->variances,
                                      .least = principal->count,
                                      .most = principal->found,
                                      .searched = first_capacity(fit->settings),
                                      .level = model_test_level,
                                      .prefers_subspaces = true},
                    &candidates));
    return components_from(s, principal, &candidates, components);
}
