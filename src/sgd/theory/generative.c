/* The labels are cut into bins. A bin's preimage is an interval in each monotone piece of the link,
 * on which h_k has an exact Gaussian integral. Binning loses a little of each L_k, but keeps a zero
 * at zero, which a grid of indices would not. */
#include "sgd/theory/generative.h"

#include "sgd/schemas.h"
#include "special/panels.h"
#include "special/tails.h"

#include <stdlib.h>

enum { DEGREES = 8, QUANTILES = 201, BINS = 16000 };

/* The bins' ends are the link's values within the first of these, and all else reaches the second.
 */
static const double binned_reach = 5, reach = 9;

/* Labels this close, as a share of their size, count as one. A preimage is found to 1e-8 at worst,
 * beside a turning point, and an energy below the floor is that error's. */
static const double label_rounding = 1e-12, energy_floor = 1e-12;

/* Label noise is integrated at three points to a standard deviation, out to seven. */
static const double noise_spacing = 1.0 / 3, noise_reach = 7;

/* Labels up to `end`. Entry k is the mean of h_k(z) on them, times their chance. */
typedef struct {
    double end, integrals[DEGREES + 1];
} Bin;

static uint64_t piece_at(const void *link, double t) {
    double slope = 0;
    link_at(link, t, &slope);
    return 4 * link_branch(link, t) + 2 * (uint64_t)(slope > 0) + (slope < 0);
}

/* h_k times the density has the antiderivative -h_(k-1) times the density over sqrt(k). */
static void antiderivatives(double z, double *values) {
    marginal_polynomials((Marginal){INFINITY}, DEGREES - 1, z, values + 1);
    const double density = exp(-z * z / 2) / sqrt(2 * M_PI);
    for (int k = 1; k <= DEGREES; k++)
        values[k] *= -density / sqrt(k);
    values[0] = normal_tail(-z);
}

/* Newton's method, from the end `low` at which the link is below the label. It bisects where a step
 * would leave the bracket. */
static double preimage(const Link *link, double label, double low, double high) {
    enum { ITERATIONS_MAX = 100 };
    double z = low;
    for (int i = 0; i < ITERATIONS_MAX; i++) {
        double slope = 0;
        const double gap = link_at(link, z, &slope) - label, next = z - gap / slope;
        *(gap < 0 ? &low : &high) = z;
        if (fabs(next - z) < 1e-14 && isfinite(slope)) return next;
        z = (next - low) * (next - high) < 0 ? next : (low + high) / 2;
    }
    return z;
}

/* Walks a monotone piece from its lowest label to its highest. */
static void add_piece(const Link *link, double from, double to, Bin *bins) {
    const double inset = 1e-13 * copysign(1, to - from), first = link_at(link, from + inset, NULL),
                 last = link_at(link, to - inset, NULL);
    if (last < first) {
        add_piece(link, to, from, bins);
        return;
    }
    double before[DEGREES + 1], after[DEGREES + 1], z = from + inset;
    antiderivatives(from, before);
    for (Bin *bin = bins;; bin++) {
        if (bin->end < first) continue;
        const bool is_last = !(bin->end < last);
        z = is_last ? to : preimage(link, bin->end, z, to - inset);
        antiderivatives(z, after);
        for (int k = 0; k <= DEGREES; k++)
            bin->integrals[k] += copysign(1, to - from) * (after[k] - before[k]);
        if (is_last) return;
        COPY(before, after, DEGREES + 1);
    }
}

/* Returns their count. The last has no end. */
static int cut_bins(const Link *link, double *labels, Bin *bins) {
    for (int i = 0; i < BINS; i++)
        labels[i] = link_at(link, binned_reach * (2 * i + 1 - BINS) / BINS, NULL);
    qsort(labels, BINS, sizeof *labels, ascending);
    const double scale = fabs(labels[2 * BINS / 5]) + fabs(labels[3 * BINS / 5]);
    int count = 0;
    for (int i = 0; i < BINS; i++) {
        const double margin = label_rounding * (fabs(labels[i]) + scale);
        if (i + 1 == BINS || labels[i + 1] > labels[i] + 2 * margin)
            bins[count++].end = labels[i] + margin;
    }
    bins[count].end = INFINITY;
    return count + 1;
}

typedef struct {
    double mass, energies[DEGREES + 1];
    int quantiles; /* found so far */
    double labels[QUANTILES], transforms[DEGREES + 1][QUANTILES];
} Totals;

/* Takes the labels in increasing order. A chance below the least is mostly rounding. */
static void add_label(Totals *totals, double label, const double *integrals) {
    const double least_chance = 1e-13;
    if (!(integrals[0] > least_chance)) return;
    totals->mass += integrals[0];
    for (int k = 1; k <= DEGREES; k++)
        totals->energies[k] += square(integrals[k]) / integrals[0];
    for (; totals->quantiles + 0.5 < totals->mass * QUANTILES && totals->quantiles < QUANTILES;
         totals->quantiles++) {
        totals->labels[totals->quantiles] = label;
        for (int k = 1; k <= DEGREES; k++)
            totals->transforms[k][totals->quantiles] = integrals[k] / integrals[0];
    }
}

/* The noise is added to the binned labels. Its grid starts afresh after each gap between them. */
static void add_noisy_labels(const Bin *bins, int count, double noise, Totals *totals) {
    const double window = noise_reach * noise;
    double origin = -INFINITY, steps = 0;
    for (int first = 0; first < count; steps++) {
        if (bins[first].end - window > origin + steps * noise_spacing * noise) {
            origin = bins[first].end - window;
            steps = 0;
        }
        const double offset = steps * noise_spacing;
        double integrals[DEGREES + 1] = {0};
        for (int i = first; i < count && bins[i].end - origin <= offset * noise + window; i++) {
            const double gap = (bins[i].end - origin) / noise - offset;
            add_scaled(integrals, noise_spacing * exp(-gap * gap / 2) / sqrt(2 * M_PI),
                       bins[i].integrals, DEGREES + 1);
        }
        add_label(totals, origin + offset * noise, integrals);
        while (first < count && (bins[first].end - origin) / noise < offset - noise_reach)
            first++;
    }
}

static void report_totals(planted_result *result, Totals *totals) {
    int exponent = 0;
    for (int k = DEGREES; k >= 1; k--) {
        if (totals->energies[k] <= energy_floor) totals->energies[k] = 0;
        if (totals->energies[k] > 0) exponent = k;
    }
    result_number(result, &index_landscape_keys.generative_exponent,
                  exponent ? (double)exponent : NAN);
    result_vector(result, &index_landscape_keys.generative_energies, totals->energies + 1, DEGREES);
    result_number(result, &index_landscape_keys.weak_threshold,
                  exponent == 1 ? 0 : 1 / (2 * totals->energies[2]));
    if (!exponent) return;
    result_vector(result, &index_landscape_keys.transform_labels, totals->labels,
                  totals->quantiles);
    result_vector(result, &index_landscape_keys.best_transform, totals->transforms[exponent],
                  totals->quantiles);
}

planted_status report_generative_exponent(const Job *job, const Link *link, double label_noise) {
    Bin *bins = NEW(job->scratch, Bin, BINS + 1);
    double *labels = NEW(job->scratch, double, BINS);
    Totals *totals = NEW(job->scratch, Totals, 1);
    TRY(job_memory(job));
    Cuts ends = {2, {-reach, reach}};
    cuts_at_changes(&ends, piece_at, link, reach);
    const int count = cut_bins(link, labels, bins);
    if (ends.count == CUTS_MAX || !isfinite(mean_of(labels, BINS))) {
        result_warn(
            job->result,
            "the generative exponent is left out: the link is undefined somewhere, or turns "
            "more than %d times",
            CUTS_MAX);
        return PLANTED_OK;
    }
    for (int i = 1; i < ends.count; i++)
        add_piece(link, ends.at[i - 1], ends.at[i], bins);
    bins[count - 1].end = bins[count - 2].end;
    if (label_noise > label_rounding * fmax(-labels[0], labels[BINS - 1]))
        add_noisy_labels(bins, count, label_noise, totals);
    else
        for (int i = 0; i < count; i++)
            add_label(totals, bins[i].end, bins[i].integrals);
    report_totals(job->result, totals);
    return PLANTED_OK;
}
