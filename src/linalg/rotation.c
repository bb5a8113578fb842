#include "linalg/rotation.h"

#include "base/numbers.h"

/* Sweeps over all pairs stop once no angle is above this, in radians, or at the budget. */
static const double angle_tolerance = 1e-3;
enum { SWEEPS_MAX = 20 };

/* With z = x + i y, the sum of x^4 + y^4 varies as the real part of the sum of z^4. */
static double best_angle(const float *x, const float *y, int64_t length) {
    double real = 0, imaginary = 0;
#pragma omp simd reduction(+ : real, imaginary)
    for (int64_t i = 0; i < length; i++) {
        const double u = square(x[i]) - square(y[i]), v = 2.0 * x[i] * y[i];
        real += u * u - v * v;
        imaginary += 2 * u * v;
    }
    return atan2(imaginary, real) / 4;
}

#define TURN(Type, x, y, length, cosine, sine)                \
    for (int64_t at = 0; at < (length); at++) {               \
        const Type first = (x)[at], second = (y)[at];         \
        (x)[at] = (Type)(cosine)*first + (Type)(sine)*second; \
        (y)[at] = (Type)(cosine)*second - (Type)(sine)*first; \
    }

void quartimax(float *rows, int count, int64_t length, const bool *moves, double *rotation) {
    ZERO(rotation, count * count);
    for (int i = 0; i < count; i++)
        rotation[i * count + i] = 1;
    double largest = INFINITY;
    for (int sweep = 0; sweep < SWEEPS_MAX && largest > angle_tolerance; sweep++) {
        largest = 0;
        for (int i = 0; i < count; i++)
            for (int j = i + 1; j < count; j++) {
                if (!moves[i] || !moves[j]) continue;
                float *x = rows + i * length, *y = rows + j * length;
                const double angle = best_angle(x, y, length), cosine = cos(angle),
                             sine = sin(angle);
                largest = fmax(largest, fabs(angle));
                TURN(float, x, y, length, cosine, sine)
                TURN(double, rotation + i * count, rotation + j * count, count, cosine, sine)
            }
    }
}
