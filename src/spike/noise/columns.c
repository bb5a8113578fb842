#include "spike/noise/columns.h"

#include "linalg/vectors.h"
#include "special/tails.h"

/* A budget, since each round finds the components again. See bench/spike_constants.py. */
enum { ROUNDS_MAX = 3 };

/* The scales have converged once they move by less than this, in root mean square. The weights are
 * then off by 6%, which costs the square of that, 0.4%, in efficiency. */
static const double scales_tolerance = 0.03;

/* If the components hold more than this share of the variance, a small change in them is a large
 * one in the noise that is left, so all the rounds are run. */
static const double dominant_share = 0.5;

/* Float32 rounding differs between columns, and is all that is left of data with less noise than
 * this share of their variance. */
static const double noiseless_share = 1e-4;

/* A component that lies in one column leaves 0/0 there. These floors, on the column's share of the
 * degrees of freedom and of its variance, keep its scale finite. */
static const double freedom_share_min = 1e-3, variance_share_min = 1e-5;

/* The columns' own excess variances make up all of a component of loud columns, and 1/s of a spike
 * that is spread evenly over s of them. This lies between the cases of one column and of two. */
static const double own_share_max = 0.7;

/* A quieter column is scaled no further than one with this share of the mean variance, which keeps
 * the products of two scales within float32. */
static const double quietest_share = 1e-24;

static double active_mean(const Samples *s, const double *variances) {
    return mean_of(variances, s->length) * (double)s->length / (double)s->active_count;
}

/* A chi-squared test that the variances are equal, corrected for kurtosis as Box did Bartlett's. */
static bool are_uneven(const ColumnFit *fit) {
    const Samples *s = fit->samples;
    const DataMatrix *data = &s->sets[DATA];
    const double mean = active_mean(s, fit->variances);
    double spread = 0;
    for (int64_t j = 0; j < s->length; j++)
        if (s->active[j] > 0)
            spread += square(fit->variances[j] / mean - 1) *
                      (has_zeroed_cells(data) && data->energies[j] > 0 ? data->presence[j] : 1);
    return chi_squared_tail(selection_freedom(s, fit->selection) * spread /
                                fmax(2, fit->kurtosis - 1),
                            (double)(s->active_count - 1)) < model_test_level;
}

/* Sets the whitener from `variances`, and returns how far the scales moved. */
static double set_scales(ColumnFit *fit, bool has_noise) {
    const Samples *s = fit->samples;
    const Whitener *base = fit->base;
    const int64_t n = s->length;
    const double typical = active_mean(s, fit->variances);
    double change = 0;
    fit->uneven = fit->choice == LEVELS_UNEVEN ||
                  (fit->choice == LEVELS_AUTO && has_noise && are_uneven(fit));
    for (int64_t j = 0; j < n; j++) {
        const double variance =
            fit->variances[j] > 0 ? fmax(fit->variances[j], quietest_share * typical) : typical;
        const float scale = fit->uneven && s->active[j] > 0 ? (float)(1 / sqrt(variance)) : 1;
        change += square(scale / fit->scales[j] - 1);
        fit->scales[j] = scale;
    }
    fit->whitener = *base;
    if (fit->uneven) {
        fit->whitener.bands = (int)larger(1, base->bands);
        fit->whitener.taps = COPY(fit->taps, fit->scales, n);
        for (int b = 0; b < base->bands; b++)
            times_f32(fit->taps + b * n, base->taps + b * n, fit->scales, n);
    }
    return sqrt(change / (double)s->active_count);
}

planted_status columns_begin(ColumnFit *fit) {
    const Job *job = fit->samples->job;
    const int64_t n = fit->samples->length;
    if (!fit->scales) {
        fit->scales = NEW(job->scratch, float, n);
        fit->taps = NEW(job->scratch, float, larger(1, fit->base->bands) * n);
        fit->variances = NEW(job->scratch, double, n);
    }
    TRY(job_memory(job));
    for (int64_t j = 0; j < n; j++)
        fit->scales[j] = 1;
    TRY(whitened_variances(fit->samples, fit->selection, fit->base, fit->variances));
    set_scales(fit, true);
    return PLANTED_OK;
}

/* The weight with which each component is taken out. For a loud column's own, it is the share that
 * stands clear of the noise: taking out the rest too would raise the weights of the very columns
 * that made it. That would leave much of a sparse spike in its columns, so a component that several
 * columns share goes all but whole, unless it is near PCA's threshold. */
static void weigh_components(const Components *c, int64_t n, double *left, double *weights) {
    const double variance = square(c->regime.noise);
    COPY(left, c->variances, n);
    for (int k = 0; k < c->count; k++) {
        const float *vector = c->vectors + k * n;
        double own = 0;
        for (int64_t j = 0; j < n; j++) {
            own += square(vector[j]) * (left[j] - variance);
            left[j] -= (c->values[k] - variance) * square(vector[j]);
        }
        weights[k] =
            own > own_share_max * c->spikes[k] * c->overlaps[k]
                ? c->overlaps[k]
                : fmax(c->overlaps[k], 1 - square(spike_behind(c->regime, 0) / c->spikes[k]));
    }
}

/* Sets each column's residual variance after regression on the components, corrected for its
 * leverage. Returns the share of the variance that is left. */
static double remove_components(ColumnFit *fit, const Components *c) {
    const int64_t n = fit->samples->length;
    double weights[FACTORS_MAX], before = 0, after = 0;
    weigh_components(c, n, fit->variances, weights);
    for (int64_t j = 0; j < n; j++) {
        double explained = 0, share = 0;
        for (int k = 0; k < c->count; k++) {
            const double own = weights[k] * square(c->vectors[k * n + j]);
            explained += c->values[k] * own;
            share += own;
        }
        const double whole = c->variances[j], to_base = 1 / square(fit->scales[j]);
        fit->variances[j] =
            to_base * clamp((whole - explained) / fmax(1 - share, freedom_share_min),
                            variance_share_min * whole, whole);
        before += to_base * whole;
        after += fit->variances[j];
    }
    return after / before;
}

bool columns_are_even(ColumnFit *fit, const Components *c) {
    return remove_components(fit, c) <= noiseless_share || !are_uneven(fit);
}

planted_status columns_refine(ColumnFit *fit, Components *c) {
    for (int round = 0; round < ROUNDS_MAX; round++) {
        const double left = remove_components(fit, c);
        const bool was_uneven = fit->uneven;
        if (set_scales(fit, left > noiseless_share) < scales_tolerance &&
            fit->uneven == was_uneven &&
            (!fit->uneven || c->count == 0 || left > 1 - dominant_share))
            break;
        TRY(find_components(fit->samples, fit->selection, &fit->whitener, c));
    }
    return PLANTED_OK;
}
