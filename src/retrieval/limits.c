#include "retrieval/limits.h"

#include "base/numbers.h"
#include "special/panels.h"

enum { BISECTIONS = 60 };

static void normal_rule(int panels, Nodes *nodes) {
    enum { REACH = 8 };
    panels_rule(&(Panels){{INFINITY}, REACH, panels, gauss_legendre()}, &(Cuts){0}, 0, 1, nodes);
}

/* With T the weight: psi(l) = l (1 / ratio + E[T / (l - T)]), p(l) = l E[T z^2 / (l - T)], and
 * their slopes. */
typedef struct {
    double psi, p, psi_slope, p_slope;
} Curves;

static Curves curves_at(const Nodes *z, double ratio, double l) {
    Curves c = {l / ratio, 0, 1 / ratio, 0};
    for (int i = 0; i < z->count; i++) {
        const double weight = spectral_weight(z->at[i], ratio), term = weight / (l - weight),
                     energy = square(z->at[i]);
        c.psi += z->weights[i] * l * term;
        c.p += z->weights[i] * l * term * energy;
        c.psi_slope -= z->weights[i] * square(term);
        c.p_slope -= z->weights[i] * square(term) * energy;
    }
    return c;
}

/* The top eigenvalue leaves the bulk if psi meets p where psi rises. The weights stay below 1, and
 * psi has passed p by l = 2 (1 + ratio). */
double spectral_limit(double ratio) {
    if (ratio <= RETRIEVAL_THRESHOLD) return 0;
    Nodes z;
    normal_rule(MARGINAL_REACH_MAX, &z);
    double low = 1, high = 2 * (1 + ratio);
    for (int i = 0; i < BISECTIONS; i++) {
        const double middle = (low + high) / 2;
        const Curves c = curves_at(&z, ratio, middle);
        *(c.psi_slope > 0 && c.psi > c.p ? &high : &low) = middle;
    }
    const Curves c = curves_at(&z, ratio, high);
    return fmax(0, c.psi_slope / (c.psi_slope - c.p_slope));
}

/* It starts from a faint overlap, and counts one this near 1 as exact. */
double gamp_limit(double ratio) {
    enum { ROUNDS_MAX = 4000, PANELS = 8 };
    const double faint = 1e-3, exact = 0.99, settled = 1e-7;
    if (ratio <= RETRIEVAL_THRESHOLD) return 0;
    Nodes x;
    normal_rule(PANELS, &x);
    double overlap = faint, change = 1;
    for (int round = 0; round < ROUNDS_MAX && fabs(change) > settled; round++) {
        const double variance = 1 - overlap;
        double precision = 0;
        for (int i = x.count / 2; i < x.count; i++)
            for (int j = 0; j < x.count; j++) {
                const double mean = sqrt(overlap) * x.at[i], z = mean + sqrt(variance) * x.at[j];
                precision += 2 * ratio * x.weights[i] * x.weights[j] *
                             square((z * tanh(mean * z / variance) - mean) / variance);
            }
        change = precision / (1 + precision) - overlap;
        overlap += change;
        if (overlap > exact) return 1;
    }
    return overlap;
}
