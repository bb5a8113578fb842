#include "spike/theory/spiked_matrix.h"

#include "base/numbers.h"
#include "special/tails.h"

/* The 99th percentile of the Tracy-Widom law for real matrices is 2.02. */
static const double edge_widths = 2;

/* An estimate in a ReLU network's range strays further than its tangent space predicts, because of
 * the kinks. This coefficient of the second-order term is empirical: bench/spike_theory.py refits
 * it. */
static const double kink_coefficient = 5.5;

typedef struct {
    double center, width;
} Edge;

/* Where the top eigenvalue of pure noise lies, and the scale of its Tracy-Widom fluctuations. The
 * halves are the second-order corrections of Ma (2012) and of Johnstone and Ma (2012). */
static Edge edge_of(Regime s) {
    if (s.model == MODEL_WIGNER)
        return (Edge){2 * s.noise * sqrt(1 - 0.5 / s.length), s.noise * pow(s.length, -2.0 / 3)};
    double columns = sqrt(s.length - 0.5), rows = sqrt(s.freedom - 0.5), variance = square(s.noise);
    return (Edge){variance * (square(columns + rows) / s.freedom - 1),
                  variance * (columns + rows) * cbrt(1 / columns + 1 / rows) / s.freedom};
}

double noise_edge(Regime regime) {
    Edge edge = edge_of(regime);
    return edge.center + edge_widths * edge.width;
}

double eigenvalue_p_value(Regime regime, double eigenvalue) {
    Edge edge = edge_of(regime);
    return tracy_widom_tail((eigenvalue - edge.center) / edge.width);
}

double spike_behind(Regime s, double eigenvalue) {
    /* Both models have eigenvalue = offset + spike + threshold^2 / spike. */
    double variance = square(s.noise), ratio = s.model == MODEL_WISHART ? s.length / s.freedom : 0;
    double threshold = s.model == MODEL_WISHART ? variance * sqrt(ratio) : s.noise;
    double half = fmax(threshold, (eigenvalue - ratio * variance) / 2);
    return half + sqrt(square(half) - square(threshold));
}

double pca_cosine(Regime s, double spike) {
    if (s.model == MODEL_WIGNER) return sqrt(fmax(0, 1 - square(s.noise / spike)));
    double ratio = s.length / s.freedom, strength = spike / square(s.noise);
    return sqrt(fmax(0, (1 - ratio / square(strength)) / (1 + ratio / strength)));
}

double error_per_parameter(Regime s, double spike) {
    double variance = square(s.noise);
    return variance * (s.model == MODEL_WIGNER ? 1 / s.length : (variance + spike) / s.freedom) /
           square(spike);
}

double range_cosine(Regime s, double latents, double spike) {
    const double tangent = (latents - 1) * error_per_parameter(s, spike);
    return 1 / sqrt(1 + tangent * (1 + kink_coefficient * tangent));
}

double null_spread(Regime s) {
    return s.model == MODEL_WIGNER ? s.noise * sqrt(2 / s.length)
                                   : square(s.noise) * sqrt(2 / s.freedom);
}

double profile_likelihood(Regime s, double rayleigh, double *slope) {
    double q = fmax(rayleigh, null_spread(s)), variance = square(s.noise), r = q / variance;
    bool wigner = s.model == MODEL_WIGNER;
    *slope = wigner ? s.length * r / 2 : s.freedom / 2 * r / (variance + q);
    return (wigner ? s.length * q * r / 4 : s.freedom / 2 * (r - log1p(r))) +
           *slope * (rayleigh - q);
}
