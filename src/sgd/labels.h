/* The labels that SGD sees: a link of the teacher's index, with noise added, and then transformed.
 */
#ifndef PLANTED_SGD_LABELS_H
#define PLANTED_SGD_LABELS_H

#include "link/link.h"
#include "special/panels.h"

/* The link alone makes whole labels. */
typedef struct {
    const Link *link, *transform; /* the transform may be NULL */
    double noise;
    Panels noise_panels;
    Cuts transform_cuts;
} Labels;

void labels_init(Labels *labels, const Link *link, const Link *transform, double noise);

/* A quadrature rule for the label at this index. If `is_linear`, it need only give the mean and the
 * variance. */
void labels_outcomes(const Labels *labels, double index, bool is_linear, Nodes *outcomes);
double labels_mean(const Labels *labels, double index);

/* Cuts for functions of the label, where the index has this standard deviation. It returns what
 * `cuts_to_resolve` does. */
double labels_cuts(const Labels *labels, double deviation, Cuts *cuts);

/* Whether the mean label is the same at t and -t, so that no loss of it can tell theta* from its
 * opposite. */
bool labels_are_even(const Labels *labels);

#endif
