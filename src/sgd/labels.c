#include "sgd/labels.h"

#include "base/numbers.h"

/* Noise is integrated to 6 standard deviations, which leaves out 2e-9 of it. */
enum { NOISE_REACH = 6, NOISE_PANELS = 4 };

/* A transform's kinks are sought among labels up to this size. */
static const double label_max = 1e6;

static uint64_t branch_of_link(const void *link, double t) {
    return link_branch(link, t);
}

void labels_init(Labels *labels, const Link *link, const Link *transform, double noise) {
    *labels = (Labels){link, transform, noise,
                       .noise_panels = {{INFINITY}, NOISE_REACH, NOISE_PANELS, gauss_legendre()}};
    if (transform && noise > 0)
        cuts_at_changes(&labels->transform_cuts, branch_of_link, transform, label_max);
}

void labels_outcomes(const Labels *labels, double index, bool is_linear, Nodes *outcomes) {
    const double clean = link_at(labels->link, index, NULL);
    if (labels->noise > 0 && (labels->transform || !is_linear)) {
        panels_rule(&labels->noise_panels, &labels->transform_cuts, clean, labels->noise, outcomes);
    } else {
        outcomes->count = labels->noise > 0 ? 2 : 1;
        outcomes->at[0] = -1;
        outcomes->at[1] = 1;
        outcomes->weights[0] = outcomes->weights[1] = labels->noise > 0 ? 0.5 : 1;
    }
    for (int i = 0; i < outcomes->count; i++) {
        const double label = clean + labels->noise * outcomes->at[i];
        outcomes->at[i] = labels->transform ? link_at(labels->transform, label, NULL) : label;
    }
}

double labels_mean(const Labels *labels, double index) {
    if (!labels->transform) return link_at(labels->link, index, NULL);
    Nodes outcomes;
    labels_outcomes(labels, index, true, &outcomes);
    return dot(outcomes.at, outcomes.weights, outcomes.count);
}

/* Noise smooths a transform's kinks away. */
static uint64_t branch_of_labels(const void *context, double t) {
    const Labels *labels = context;
    const uint64_t inner = link_branch(labels->link, t);
    if (!labels->transform || labels->noise > 0) return inner;
    return (inner << 32) ^ link_branch(labels->transform, link_at(labels->link, t, NULL));
}

static double mean_at(const void *labels, double t) {
    return labels_mean(labels, t);
}

double labels_cuts(const Labels *labels, double deviation, Cuts *cuts) {
    if (isinf(link_degree(labels->link)) || labels->transform)
        cuts_at_changes(cuts, branch_of_labels, labels, deviation * MARGINAL_REACH_MAX / 2);
    return cuts_to_resolve(cuts, mean_at, labels, deviation);
}

bool labels_are_even(const Labels *labels) {
    enum { POINTS = 40 };
    const double spacing = M_SQRT2 / 10, rounding = 1e-9; /* the points miss round numbers */
    double odd = 0, size = 0;
    for (int i = 1; i <= POINTS; i++) {
        const double t = i * spacing, weight = exp(-t * t / 2), right = labels_mean(labels, t),
                     left = labels_mean(labels, -t);
        odd += weight * fabs(right - left);
        size += weight * fabs(right + left);
    }
    return odd <= rounding * size;
}
