#include "special/marginal.h"

#include "base/numbers.h"

double marginal_recurrence(Marginal law, int j) {
    const double d = law.dim;
    if (j <= 1 || isinf(d)) return sqrt(j);
    return sqrt(d * j * (j + d - 3) / ((2 * j + d - 2) * (2 * j + d - 4)));
}

int marginal_degree(Marginal law, int wanted) {
    return law.dim > 0 ? wanted : (int)fmin(wanted, ceil((2 - law.dim) / 2) - 1);
}

void marginal_polynomials(Marginal law, int degree, double t, double *values) {
    double before = 0, weight = 0;
    values[0] = 1;
    for (int j = 0; j < degree; j++) {
        double next_weight = marginal_recurrence(law, j + 1);
        values[j + 1] = (t * values[j] - weight * before) / next_weight;
        before = values[j];
        weight = next_weight;
    }
}

typedef struct {
    Marginal law;
    Integrands functions;
    const void *context;
    int count;
} Weighted;

double marginal_point(Marginal law, double u, double *weight) {
    const double d = law.dim;
    if (isinf(d)) {
        *weight = exp(-u * u / 2);
        return u;
    }
    const double sine = d > 0 ? sin(u) : sinh(u);
    *weight = d == 2 ? 1 : exp((d - 2) / 2 * log1p(d > 0 ? -sine * sine : sine * sine));
    return sqrt(fabs(d)) * sine;
}

double marginal_angle(Marginal law, double t) {
    const double d = law.dim, sine = t / sqrt(fabs(d));
    return isinf(d) ? t : d > 0 ? asin(clamp(sine, -1, 1)) : asinh(sine);
}

double marginal_end(Marginal law, double reach) {
    const double d = law.dim;
    return isinf(d) ? reach
           : d > 0  ? fmin(M_PI_2, reach / sqrt(d))
                    : fmin(24, acosh(exp(square(reach) / 2 / (2 - d))));
}

/* The last value is the weight itself. */
static void weighted(const void *context, double u, double *values) {
    const Weighted *w = context;
    double weight = 0;
    w->functions(w->context, marginal_point(w->law, u, &weight), values);
    rescale(values, weight, w->count);
    values[w->count] = weight;
}

bool marginal_expect(Marginal law, Integrands functions, const void *context, int count,
                     double *means) {
    const double d = law.dim, end = marginal_end(law, MARGINAL_REACH_MAX);
    Weighted integrand = {law, functions, context, count};
    double integrals[INTEGRANDS_MAX], at_end[INTEGRANDS_MAX];
    if (!integrate(weighted, &integrand, count + 1, -end, end, 16, integrals)) return false;
    for (int i = 0; i < count; i++)
        means[i] = integrals[i] / integrals[count];
    /* An integrand that is still alive where an unbounded law was cut off does not converge. */
    for (int side = -1; side <= 1 && (d < 0 || isinf(d)); side += 2) {
        weighted(&integrand, side * end, at_end);
        for (int i = 0; i < count; i++)
            if (!(fabs(at_end[i]) <= 1e-6 * (fabs(integrals[i]) + integrals[count]))) return false;
    }
    return true;
}
