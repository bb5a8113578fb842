#include "regression/solver/penalty.h"

static double add_square(const double *c, int at, const double *stencil, int length, double weight,
                         Band *matrix, double *gradient) {
    double sum = 0;
    for (int a = 0; a < length; a++)
        sum += stencil[a] * c[at + a];
    for (int a = 0; a < length; a++) {
        if (gradient) gradient[at + a] -= weight * sum * stencil[a];
        for (int b = a; matrix && b < length; b++)
            matrix->at[at + a][b - a] += weight * stencil[a] * stencil[b];
    }
    return weight * square(sum);
}

double add_difference(const double *c, int at, double weight, Band *matrix, double *gradient) {
    return add_square(c, at, (const double[]){-1, 1}, 2, weight, matrix, gradient);
}

static double segment_width(const Curve *curve) {
    return (curve->high - curve->low) / curve->segments;
}

double add_roughness(const Curve *curve, double weight, Band *matrix, double *gradient) {
    const double width = segment_width(curve), each = weight / (width * width * width);
    double total = 0;
    for (int i = 0; curve_is_spline(curve) && i <= curve->segments; i++)
        total += add_square(curve->coefficients, i, (const double[]){1, -2, 1}, 3, each, matrix,
                            gradient);
    return total;
}

/* The slopes are averaged under a fixed law, Student's of 5 degrees and unit variance. The index's
 * own law would tie this penalty to the direction. */
double add_steepness(const Curve *curve, double weight, Band *matrix, double *gradient) {
    const double *c = curve->coefficients, width = segment_width(curve);
    double densities[BAND_SIZE_MAX], mass = 0, total = 0;
    if (curve->link || weight == 0) return 0;
    if (curve->is_line)
        return add_square(c, CURVE_GAIN, (const double[]){1}, 1, weight, matrix, gradient);
    for (int i = 0; i + 1 < curve_size(curve); i++) {
        const double base = 1 + square(curve->low + (i - 0.5) * width) / 3;
        mass += densities[i] = 1 / (base * base * base);
    }
    for (int i = 0; i + 1 < curve_size(curve); i++)
        total +=
            add_difference(c, i, weight * densities[i] / (mass * square(width)), matrix, gradient);
    return total;
}

double add_penalties(const Smooth *smooth, int64_t rows, Band *matrix, double *gradient) {
    const double n = (double)rows;
    return add_roughness(&smooth->curve, n * smooth->penalty, matrix, gradient) +
           (smooth->curve.link
                ? n * smooth->ridge * smooth->steepness
                : add_steepness(&smooth->curve, n * smooth->ridge, matrix, gradient));
}
