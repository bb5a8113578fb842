#include "spike/noise/spikes.h"

#include "spike/noise/autoregression.h"

/* Whitening may push a weak spike below the noise's edge, so by convention one in this many may
 * go. */
enum { COMPONENTS_PER_LOSS = 4 };

/* A component with this share of its energy in one column is that column's noise. */
static const double one_column_share = 0.5;

/* Spikes still stand out after an autoregression has whitened the rows, whereas the components of
 * stationary noise do not, nor the sine and cosine of mains hum. */
static planted_status components_survive(NoiseFit *fit, bool *survive) {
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
    const bool may_be_stationary = diagnostics.correlated && fit->settings->model == NOISE_AUTO;
    /* Loud rows would survive whitening too. */
    *spikes = is_levelled ||
              !(diagnostics.influential_row || (may_be_stationary && diagnostics.uneven_rows));
    return *spikes && may_be_stationary ? components_survive(fit, spikes) : PLANTED_OK;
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
