#include "special/fourier.h"

#include <math.h>

void fourier_roots(double complex *roots, int64_t size) {
    for (int64_t k = 0; k < size / 2; k++)
        roots[k] = cexp(-2 * M_PI * I * (double)k / (double)size);
}

void fourier_transform(double complex *values, int64_t size, const double complex *roots) {
    for (int64_t i = 1, reversed = 0; i < size; i++) {
        int64_t bit = size / 2;
        for (; reversed & bit; bit /= 2)
            reversed ^= bit;
        reversed |= bit;
        if (i >= reversed) continue;
        const double complex held = values[i];
        values[i] = values[reversed];
        values[reversed] = held;
    }
    for (int64_t half = 1, stride = size / 2; half < size; half *= 2, stride /= 2)
        for (double complex *pair = values; pair < values + size; pair += 2 * half)
            for (int64_t k = 0; k < half; k++) {
                const double complex turned = roots[k * stride] * pair[half + k];
                pair[half + k] = pair[k] - turned;
                pair[k] += turned;
            }
}
