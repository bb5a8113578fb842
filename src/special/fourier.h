/* The discrete Fourier transform. */
#ifndef PLANTED_SPECIAL_FOURIER_H
#define PLANTED_SPECIAL_FOURIER_H

#include <complex.h>
#include <stdint.h>

/* exp(-2 pi i k/size) for k < size/2. */
void fourier_roots(double complex *roots, int64_t size);

/* In place, for a size that is a power of two. */
void fourier_transform(double complex *values, int64_t size, const double complex *roots);

#endif
