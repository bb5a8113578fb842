#include "special/quadrature.h"

#include "base/numbers.h"

enum { DEPTH_MAX = 44, BISECTIONS_MAX = 20000 };

typedef struct {
    Integrands integrands;
    const void *context;
    int count, bisections;
    GaussLegendre gauss;
    double tolerance;
    double *integrals;
} Quadrature;

/* Newton's method on the Legendre polynomial. */
GaussLegendre gauss_legendre(void) {
    GaussLegendre rule;
    for (int i = 0; i < GAUSS_NODES; i++) {
        double x = cos(M_PI * (i + 0.75) / (GAUSS_NODES + 0.5)), slope = 1;
        for (int iteration = 0; iteration < 6; iteration++) {
            double value = x, before = 1;
            for (int j = 1; j < GAUSS_NODES; j++) {
                double next = ((2 * j + 1) * x * value - j * before) / (j + 1);
                before = value;
                value = next;
            }
            slope = GAUSS_NODES * (x * value - before) / (x * x - 1);
            x -= value / slope;
        }
        rule.nodes[i] = x;
        rule.weights[i] = 2 / ((1 - x * x) * slope * slope);
    }
    return rule;
}

static void apply_rule(const Quadrature *rule, double low, double high, double *sums) {
    double values[INTEGRANDS_MAX], half = (high - low) / 2;
    ZERO(sums, rule->count);
    for (int i = 0; i < GAUSS_NODES; i++) {
        rule->integrands(rule->context, low + half * (1 + rule->gauss.nodes[i]), values);
        add_scaled(sums, half * rule->gauss.weights[i], values, rule->count);
    }
}

static void refine(Quadrature *rule, double low, double high, const double *coarse, int depth) {
    double left[INTEGRANDS_MAX], right[INTEGRANDS_MAX], middle = (low + high) / 2, gap = 0;
    apply_rule(rule, low, middle, left);
    apply_rule(rule, middle, high, right);
    for (int i = 0; i < rule->count; i++)
        gap = fmax(gap, fabs(left[i] + right[i] - coarse[i]));
    if (gap > rule->tolerance && depth < DEPTH_MAX && rule->bisections++ < BISECTIONS_MAX) {
        refine(rule, low, middle, left, depth + 1);
        refine(rule, middle, high, right, depth + 1);
        return;
    }
    if (gap > 1e7 * rule->tolerance) rule->bisections = BISECTIONS_MAX + 1; /* a pole */
    for (int i = 0; i < rule->count; i++)
        rule->integrals[i] += left[i] + right[i];
}

bool integrate(Integrands integrands, const void *context, int count, double low, double high,
               int pieces, double *integrals) {
    Quadrature rule = {
        .integrands = integrands, .context = context, .count = count, .integrals = integrals};
    double coarse[INTEGRANDS_MAX], sizes[INTEGRANDS_MAX] = {0}, width = (high - low) / pieces;
    rule.gauss = gauss_legendre();
    for (int piece = 0; piece < pieces; piece++) {
        apply_rule(&rule, low + piece * width, low + (piece + 1) * width, coarse);
        for (int i = 0; i < count; i++)
            sizes[i] += fabs(coarse[i]);
    }
    rule.tolerance = 1e-13 * sizes[largest_at(sizes, count)];
    ZERO(integrals, count);
    for (int piece = 0; piece < pieces; piece++) {
        apply_rule(&rule, low + piece * width, low + (piece + 1) * width, coarse);
        refine(&rule, low + piece * width, low + (piece + 1) * width, coarse, 0);
    }
    return rule.bisections <= BISECTIONS_MAX && isfinite(mean_of(integrals, count));
}
