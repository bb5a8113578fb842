/* The paper's weights give |G(x*)|^2 = 2^-d |x*|^2, so its 2^d omega / |x*|^2 is omega over the
 * spike's squared norm. */
#include "spike/theory/theorem.h"

#include "base/numbers.h"

double network_complexity(const Architecture *network) {
    double pieces = 0;
    for (int layer = 1; layer <= network->layers; layer++)
        pieces += (network->layers + 1 - layer) * log((double)network->widths[layer]);
    return (double)network->widths[0] * pieces;
}

double relative_omega(const Architecture *network, Regime regime) {
    const double size = 30 * (network_complexity(network) + (double)network->widths[0] * log(3));
    return regime.model == MODEL_WISHART ? (1 + square(regime.noise)) * sqrt(size / regime.freedom)
                                         : regime.noise * sqrt(size / regime.length);
}

Radii theorem_radii(int depth, double epsilon, double relative_noise) {
    const double d = depth;
    return (Radii){(pow(d, 4) * sqrt(epsilon) + relative_noise) * pow(d, 10),
                   (d * d * pow(epsilon, 0.25) + sqrt(relative_noise)) * pow(d, 10)};
}

double relative_omega_max(int depth) {
    return pow(depth, -12);
}
