#include "spike/noise/spikes.h"

#include "base/order.h"
#include "linalg/vectors.h"
#include "spike/data/shifts.h"

/* Whitening may push a weak spike below the noise's edge, so by convention one in this many may
 * go. */
enum { COMPONENTS_PER_LOSS = 4 };

/* A component with this share of its energy in one column is that column's noise. */
static const double one_column_share = 0.7;

/* Stationary noise has as much variance along a shifted copy of a component as along the component.
 * Without the stronger components it keeps about a half, and with sampling error a third. Spikes
 * keep less than the first share as a rule, and all keep less than the second. Among many
 * components the share of noise too can be low, so only the first are looked at. The shares are
 * empirical; see bench/structure_constants.py. */
static const double usual_shifted_share = 0.15, shifted_share_max = 0.25;
enum { SHIFTED_COPIES = 4, SHIFTED_COMPONENTS_MAX = 16 };

/* For each of the first `count` components, the variance beyond the noise's that lies along its
 * shifted copies, without the stronger components' part. */
static planted_status measure_shifted(NoiseFit *fit, int count, double *excesses) {
    Samples *s = fit->samples;
    const Components *c = &fit->components;
    const ArenaBlock *mark = s->job->scratch->newest;
    const int64_t n = s->length, total = SHIFTED_COPIES * count;
    const double variance = square(c->regime.noise);
    float *copies = NEW(s->job->scratch, float, total *n),
          *images = NEW(s->job->scratch, float, total *n);
    WhitenedCovariance covariance;
    TRY(whitened_open(s, all_sets(s), &fit->columns.whitener, total, &covariance));
    for (int k = 0; k < count; k++)
        spread_copies(&s->shape, c->vectors + k * n, SHIFTED_COPIES,
                      copies + k * SHIFTED_COPIES * n);
    TRY(whitened_apply(&covariance, copies, total, images));
    ZERO(excesses, count);
    for (int64_t i = 0; i < total; i++) {
        const int64_t k = i / SHIFTED_COPIES;
        double excess = dot_f32(copies + i * n, images + i * n, n) - variance;
        for (int64_t earlier = 0; earlier < k; earlier++)
            excess -= (c->values[earlier] - variance) *
                      square(dot_f32(copies + i * n, c->vectors + earlier * n, n));
        excesses[k] += excess / SHIFTED_COPIES;
    }
    arena_rewind(s->job->scratch, mark);
    return PLANTED_OK;
}

/* Whether the median component has its own place in the sample. Of the middle two, one may be as
 * broad as any spike is. */
static planted_status are_placed(NoiseFit *fit, bool *placed) {
    const Components *c = &fit->components;
    double shares[SHIFTED_COMPONENTS_MAX];
    *placed = false;
    if (c->count == 0 || c->count >= SHIFTED_COMPONENTS_MAX) return PLANTED_OK;
    TRY(measure_shifted(fit, c->count, shares));
    for (int k = 0; k < c->count; k++)
        shares[k] /= c->spikes[k];
    *placed = quickselect(shares, c->count, (c->count - 1) / 2) < usual_shifted_share &&
              quickselect(shares, c->count, c->count / 2) < shifted_share_max;
    return PLANTED_OK;
}

/* Real signals, such as photographs, have a long tail of weak components, which an autoregression
 * would take for noise. It shows in the components just beyond those that are asked for: they too
 * have their own places. The first must also stand further above its shifted copies than sampling
 * could lift it, because in few rows the components of weakly correlated noise seem placed too. */
planted_status look_for_long_tail(NoiseFit *fit) {
    const Components *c = &fit->components;
    const int count = (int)smaller(first_capacity(fit->settings), SHIFTED_COMPONENTS_MAX);
    const double variance = square(c->regime.noise), lift = 1 + noise_edge(c->regime) / variance;
    double excesses[SHIFTED_COMPONENTS_MAX];
    if (fit->settings->spikes == 1 || fit->samples->set_count > 1 || c->count < count ||
        fit->settings->model != NOISE_AUTO)
        return PLANTED_OK;
    TRY(measure_shifted(fit, count, excesses));
    fit->has_long_tail = c->values[0] > lift * (variance + excesses[0]);
    for (int k = count - FURTHER_SPIKES; k < count; k++)
        fit->has_long_tail &= excesses[k] < shifted_share_max * c->spikes[k];
    return PLANTED_OK;
}

/* Spikes still stand out after an autoregression has whitened the rows, whereas the components of
 * stationary noise do not, nor the sine and cosine of mains hum. */
static planted_status survive_whitening(NoiseFit *fit, bool *survive) {
    Samples *s = fit->samples;
    const ArenaBlock *mark = s->job->scratch->newest;
    Autoregression trial;
    Components after;
    TRY(try_autoregression(fit, stationary_columns(fit), &trial, &after));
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

/* A smooth spike correlates neighbours long before PCA can see it. This looks for `least` to `most`
 * spikes among the smooth directions too, and says whether the rows are still correlated without
 * them. */
static planted_status correlated_beside_smooth(NoiseFit *fit, int least, int most,
                                               bool *correlated) {
    Samples *s = fit->samples;
    const Whitener *whitener = &fit->columns.whitener;
    Diagnostics diagnostics;
    Candidates candidates;
    Components smooth;
    TRY(diagnostics_create(s, &diagnostics));
    diagnostics.cells_max = fit->diagnostics.cells_max;
    TRY(search_rows(s, all_sets(s), whitener, &fit->components,
                    (CandidateSearch){.shape = &s->shape,
                                      .least = least,
                                      .most = most,
                                      .searched = most,
                                      .level = model_test_level},
                    &candidates));
    TRY(components_from(s, &fit->components, &candidates, &smooth));
    TRY(diagnose_noise(s, whitener, &smooth, smooth.count, &diagnostics));
    *correlated = diagnostics.correlated;
    return PLANTED_OK;
}

/* Whether the spikes that are asked for explain what correlation there is. Stationary noise never
 * has so low a rank, unless it is an offset of each row. */
static planted_status asked_spikes_explain(NoiseFit *fit, bool *explain) {
    Samples *s = fit->samples;
    const int asked = fit->settings->spikes;
    bool correlated = fit->diagnostics.correlated;
    if (fit->components.count > asked) {
        Diagnostics diagnostics;
        TRY(diagnostics_create(s, &diagnostics));
        diagnostics.cells_max = fit->diagnostics.cells_max;
        TRY(diagnose_noise(s, &fit->columns.whitener, &fit->components, asked, &diagnostics));
        correlated = diagnostics.correlated;
    } else if (correlated) {
        TRY(correlated_beside_smooth(fit, asked, asked, &correlated));
    }
    *explain = !correlated;
    return PLANTED_OK;
}

/* Where several components have their own places, what correlation they leave may be that of
 * spikes which PCA cannot see. */
static planted_status further_spikes_explain(NoiseFit *fit, bool *explain) {
    if (!fit->diagnostics.correlated) return components_survive(fit, explain);
    if (fit->components.count < 2 || fit->samples->set_count > 1) return PLANTED_OK;
    TRY(are_placed(fit, explain));
    if (*explain) TRY(discount_smooth_spikes(fit));
    *explain = !fit->diagnostics.correlated;
    return PLANTED_OK;
}

planted_status test_correlation(NoiseFit *fit, bool *correlated) {
    const ArenaBlock *mark = fit->samples->job->scratch->newest;
    bool explained = false;
    TRY(asked_spikes_explain(fit, &explained));
    if (!explained) TRY(further_spikes_explain(fit, &explained));
    if (explained) fit->diagnostics.correlated = false;
    *correlated = !explained && !fit->has_long_tail;
    arena_rewind(fit->samples->job->scratch, mark);
    return PLANTED_OK;
}

planted_status discount_smooth_spikes(NoiseFit *fit) {
    const ArenaBlock *mark = fit->samples->job->scratch->newest;
    const int count = fit->components.count;
    if (fit->diagnostics.correlated && count < SHIFTED_COMPONENTS_MAX)
        TRY(correlated_beside_smooth(fit, count, count + FURTHER_SPIKES,
                                     &fit->diagnostics.correlated));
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
