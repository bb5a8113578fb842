#include "spike/theory/deflation.h"

#include "base/numbers.h"

Regime regime_within(Regime r, double size) {
    size = fmax(1, size);
    if (r.model == MODEL_WIGNER) r.noise *= sqrt(size / r.length);
    r.length = size;
    return r;
}

Eigenvalue deflated(Regime r, double size, int removed, double value) {
    Regime left = regime_within(r, size);
    if (r.model == MODEL_WIGNER) return (Eigenvalue){left, value};
    left.freedom = fmax(1, r.freedom - removed);
    return (Eigenvalue){left, excess_of(left, value * r.freedom / left.freedom)};
}

/* k components leave (n - k)(N - k)/N of the noise's n dimensions. `spike_behind` allows for each
 * by itself, which leaves out the term k (k - 1)/N. */
double noise_beside(Regime r, double energy, const double *spikes, int count) {
    int standing = 0;
    for (int k = 0; k < count; k++) {
        energy -= r.model == MODEL_WIGNER ? square(spikes[k]) : spikes[k];
        standing += spikes[k] > 0;
    }
    const double dimensions =
        r.length + (r.model == MODEL_WIGNER ? 1 : standing * (standing - 1) / r.freedom);
    return sqrt(fmax(0, energy) / dimensions);
}

double pca_leftover(Eigenvalue e) {
    const double spike = spike_behind(e.regime, e.excess),
                 value = e.excess - excess_of(e.regime, 0);
    return spike - value * square(pca_cosine(e.regime, spike));
}

double onsager_of_eigenvector(Eigenvalue e) {
    const Regime r = e.regime;
    const double spike = spike_behind(r, e.excess), variance = square(r.noise);
    if (r.model == MODEL_WIGNER) return variance / spike;
    return sqrt(r.freedom) * fmax(0, sqrt(fmax(0, e.excess + variance)) -
                                         sqrt(variance + spike * square(pca_cosine(r, spike))));
}

/* With s the wanted spike over the noise's variance, Wishart's score is N s^2 / (1 + s). Wigner's
 * is n s^2, with s the spike over the noise. */
double spike_along_estimate(Regime r, double score) {
    if (r.model == MODEL_WIGNER) return r.noise * sqrt(score / r.length);
    const double half = score / r.freedom / 2;
    return square(r.noise) * (half + sqrt(half * (half + 2)));
}
