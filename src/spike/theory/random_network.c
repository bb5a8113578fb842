#include "spike/theory/random_network.h"

#include "base/numbers.h"

/* By the half angle, because the cosine of a small angle has lost its digits. For the same reason
 * sin t - t cos t is taken from its series below 0.01, where that is right to 4e-11 of its
 * value. */
double angle_after_layer(double t) {
    const double cubic = t < 1e-2 ? t * t * t / 3 * (1 - t * t / 10) : sin(t) - t * cos(t);
    return 2 * asin(sqrt(square(sin(t / 2)) - cubic / (2 * M_PI)));
}

/* The shares of the truth (xi) and of x's own direction (zeta) in h~. */
static void follow_angle(int depth, double angle, double *xi, double *zeta) {
    *xi = 1;
    *zeta = 0;
    for (int layer = 0; layer < depth; layer++) {
        *xi *= 1 - angle / M_PI;
        *zeta = *zeta * (1 - angle / M_PI) + sin(angle) / M_PI;
        angle = angle_after_layer(angle);
    }
}

double saddle_ratio(int depth) {
    double xi = 0, zeta = 0;
    follow_angle(depth, M_PI, &xi, &zeta);
    return zeta;
}

static double angle_between(const double *a, double a_norm, const double *b, double b_norm,
                            int64_t dim) {
    double apart = 0, together = 0;
    for (int64_t i = 0; i < dim; i++) {
        apart += square(a[i] * b_norm - b[i] * a_norm);
        together += square(a[i] * b_norm + b[i] * a_norm);
    }
    return 2 * atan2(sqrt(apart), sqrt(together));
}

double expected_objective(int depth, const double *x, const double *truth, int64_t dim,
                          double *mean_image) {
    const double norm = sqrt(dot(x, x, dim)), true_norm = sqrt(dot(truth, truth, dim)),
                 shrink = exp2(-depth);
    double xi = 0, zeta = 0;
    follow_angle(depth, angle_between(x, norm, truth, true_norm, dim), &xi, &zeta);
    for (int64_t i = 0; i < dim; i++)
        mean_image[i] = shrink * (xi * truth[i] + (norm > 0 ? zeta * true_norm * x[i] / norm : 0));
    return (square(shrink) * (pow(norm, 4) + pow(true_norm, 4)) -
            2 * square(dot(x, mean_image, dim))) /
           4;
}

void expected_layer_product(const double *a, const double *b, int64_t dim, double *product) {
    const double angle = angle_between(a, 1, b, 1, dim),
                 swap = angle > 1e-6 ? 1 / (2 * M_PI * sin(angle)) : 0, cosine = cos(angle);
    for (int64_t i = 0; i < dim; i++)
        for (int64_t j = 0; j < dim; j++)
            product[i * dim + j] =
                (i == j) * (M_PI - angle) / (2 * M_PI) +
                swap * (a[i] * b[j] + b[i] * a[j] - cosine * (a[i] * a[j] + b[i] * b[j]));
}
