#include "special/tails.h"

#include <math.h>

enum { TERMS_MAX = 1000000 };
static const double precision = 1e-15;

double normal_tail(double z) {
    return erfc(z * M_SQRT1_2) / 2;
}

/* Extended precision, because large logarithms cancel; the reentrant form is safe in threads. */
static long double log_gamma(double x) {
    int sign = 0;
    return lgammal_r(x, &sign);
}

/* Lentz's evaluation of 1/(b0 + a1/(b1 + a2/(b2 + ...))). */
typedef struct {
    double value, upper, lower;
} Fraction;

static double off_zero(double x) {
    return fabs(x) < 1e-300 ? 1e-300 : x;
}

static Fraction fraction_begin(double b0) {
    return (Fraction){1 / off_zero(b0), 1e300, 1 / off_zero(b0)};
}

/* Returns the relative change that the new term made. */
static double fraction_extend(Fraction *f, double a, double b) {
    f->lower = 1 / off_zero(b + a * f->lower);
    f->upper = off_zero(b + a / f->upper);
    f->value *= f->lower * f->upper;
    return fabs(f->lower * f->upper - 1);
}

double chi_squared_tail(double x, double freedom) {
    if (x <= 0) return 1;
    if (isinf(x)) return 0;
    double a = freedom / 2, half = x / 2,
           front = exp((double)(a * logl(half) - half - log_gamma(a)));
    if (half < a + 1) {
        double term = 1 / a, sum = term;
        for (int i = 1; i < TERMS_MAX && term > precision * sum; i++) {
            term *= half / (a + i);
            sum += term;
        }
        return 1 - front * sum;
    }
    Fraction f = fraction_begin(half + 1 - a);
    for (int i = 1; i < TERMS_MAX; i++)
        if (!(fraction_extend(&f, i * (a - i), half + 2 * i + 1 - a) > precision)) break;
    return front * f.value;
}

/* The shifted gamma law with the same first three moments (Chiani, 2014). */
double tracy_widom_tail(double x) {
    const double shape = 46.446, scale = 0.186054, shift = 9.84801;
    return chi_squared_tail(2 * (x + shift) / scale, 2 * shape);
}

/* The continued fraction, which converges quickly below the distribution's mean. */
static double lower_beta(double x, double a, double b) {
    Fraction f = fraction_begin(1);
    fraction_extend(&f, -(a + b) * x / (a + 1), 1);
    for (int i = 1; i < TERMS_MAX; i++) {
        double middle = a + 2 * i;
        fraction_extend(&f, i * (b - i) * x / ((middle - 1) * middle), 1);
        if (!(fraction_extend(&f, -(a + i) * (a + b + i) * x / (middle * (middle + 1)), 1) >
              precision))
            break;
    }
    return f.value / a *
           exp((double)(log_gamma(a + b) - log_gamma(a) - log_gamma(b)) + a * log(x) +
               b * log1p(-x));
}

/* Beyond 1e7 degrees of freedom the law is the normal. */
double student_tails(double t, double freedom) {
    freedom = fmin(freedom, 1e7);
    return incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5);
}

/* By bisection on the logarithm. */
double student_quantile(double tail, double freedom) {
    double low = -20, high = 20;
    while (high - low > 1e-10) {
        double middle = (low + high) / 2;
        if (student_tails(exp(middle), freedom) / 2 > tail)
            low = middle;
        else
            high = middle;
    }
    return exp(low);
}

double incomplete_beta(double x, double a, double b) {
    if (x <= 0) return 0;
    if (x >= 1) return 1;
    return x < (a + 1) / (a + b + 2) ? lower_beta(x, a, b) : 1 - lower_beta(1 - x, b, a);
}
