#include "spike/theory/spiked_matrix.h"

#include "base/numbers.h"
#include "special/tails.h"

/* The 99th percentile of the Tracy-Widom law for real matrices is 2.02. */
static const double edge_widths = 2;

typedef struct {
    double center, width;
} Edge;

/* Where the top eigenvalue of pure noise lies, and the scale of its Tracy-Widom fluctuations. The
 * halves are the second-order corrections of Ma (2012) and of Johnstone and Ma (2012). */
static Edge edge_of(Regime r) {
    if (r.model == MODEL_WIGNER)
        return (Edge){2 * r.noise * sqrt(1 - 0.5 / r.length), r.noise * pow(r.length, -2.0 / 3)};
    double columns = sqrt(r.length - 0.5), rows = sqrt(r.freedom - 0.5), variance = square(r.noise);
    return (Edge){variance * (square(columns + rows) / r.freedom - 1),
                  variance * (columns + rows) * cbrt(1 / columns + 1 / rows) / r.freedom};
}

double noise_edge(Regime regime) {
    Edge edge = edge_of(regime);
    return edge.center + edge_widths * edge.width;
}

double eigenvalue_p_value(Regime regime, double eigenvalue) {
    Edge edge = edge_of(regime);
    return tracy_widom_tail((eigenvalue - edge.center) / edge.width);
}

double spike_behind(Regime r, double eigenvalue) {
    /* Both models have eigenvalue = offset + spike + threshold^2 / spike. */
    double variance = square(r.noise), ratio = r.model == MODEL_WISHART ? r.length / r.freedom : 0;
    double threshold = r.model == MODEL_WISHART ? variance * sqrt(ratio) : r.noise;
    double half = fmax(threshold, (eigenvalue - ratio * variance) / 2);
    return half + sqrt(square(half) - square(threshold));
}

double pca_cosine(Regime r, double spike) {
    if (r.model == MODEL_WIGNER) return sqrt(fmax(0, 1 - square(r.noise / spike)));
    double ratio = r.length / r.freedom, strength = spike / square(r.noise);
    return sqrt(fmax(0, (1 - ratio / square(strength)) / (1 + ratio / strength)));
}

double error_per_parameter(Regime r, double spike) {
    double variance = square(r.noise);
    return variance * (r.model == MODEL_WIGNER ? 1 / r.length : (variance + spike) / r.freedom) /
           square(spike);
}

double range_cosine(Regime r, double latents, double spike) {
    return 1 / sqrt(1 + (latents - 1) * error_per_parameter(r, spike));
}

double null_spread(Regime r) {
    return r.model == MODEL_WIGNER ? r.noise * sqrt(2 / r.length)
                                   : square(r.noise) * sqrt(2 / r.freedom);
}

double profile_likelihood(Regime r, double rayleigh, double *slope) {
    double q = fmax(rayleigh, null_spread(r)), variance = square(r.noise), snr = q / variance;
    bool wigner = r.model == MODEL_WIGNER;
    *slope = wigner ? r.length * snr / 2 : r.freedom / 2 * snr / (variance + q);
    return (wigner ? r.length * q * snr / 4 : r.freedom / 2 * (snr - log1p(snr))) +
           *slope * (rayleigh - q);
}
