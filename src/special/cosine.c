#include "special/cosine.h"

#include "base/numbers.h"
#include "linalg/vectors.h"
#include "special/fourier.h"

/* Up to this length a matrix product is quicker than the Fourier transform, and small. */
enum { MATRIX_LENGTH_MAX = 1024 };

/* The arrays as outer x length x inner, with the transform along the middle axis. */
typedef struct {
    int64_t outer, length, inner;
} Lines;

static double normaliser(int64_t k, int64_t length) {
    return sqrt((k ? 2.0 : 1.0) / (double)length);
}

static planted_status by_matrix(Lines lines, CosineWay way, float *arrays, Arena *scratch,
                                planted_error *error) {
    const int64_t m = lines.length, slice = m * lines.inner;
    float *basis = NEW(scratch, float, m *m), *cosines = NEW(scratch, float, 4 * m);
    const float *in = CLONE(scratch, float, arrays, lines.outer *slice);
    TRY(arena_check(scratch, error));
    for (int64_t i = 0; i < 4 * m; i++)
        cosines[i] = (float)cos(M_PI * (double)i / (double)(2 * m));
    for (int64_t k = 0; k < m; k++) {
        const float factor = (float)normaliser(k, m);
        for (int64_t j = 0, phase = k; j < m; j++, phase += 2 * k) {
            if (phase >= 4 * m) phase -= 4 * m;
            basis[k * m + j] = factor * cosines[phase];
        }
    }
    const Strided forwards = way == TO_COSINES ? by_rows(basis, m) : transposed(basis, m),
                  backwards = way == TO_COSINES ? transposed(basis, m) : by_rows(basis, m);
    if (lines.inner == 1)
        multiply(
            (Product){lines.outer, m, m, by_rows(in, m), backwards, .out = arrays, .out_stride = m},
            1);
    for (int64_t i = 0; lines.inner > 1 && i < lines.outer; i++)
        multiply((Product){m, lines.inner, m, forwards, by_rows(in + i * slice, lines.inner),
                           .out = arrays + i * slice, .out_stride = lines.inner},
                 1);
    return PLANTED_OK;
}

/* exp(-i pi steps / (2 length)), with the angle reduced before it is rounded. */
static double complex turn(int64_t steps, int64_t length) {
    return cexp(-I * M_PI * (double)(steps % (4 * length)) / (double)(2 * length));
}

/* Bluestein's method. As (2j + 1) k = j^2 + k^2 + k - (k - j)^2, the sum over j or k is a
 * convolution with a chirp, which a transform of any larger size can do. */
static planted_status by_chirps(Lines lines, CosineWay way, float *arrays, Arena *scratch,
                                planted_error *error) {
    const int64_t m = lines.length;
    int64_t size = 2;
    while (size < 2 * m)
        size *= 2;
    double complex *roots = NEW(scratch, double complex, size / 2),
                   *chirp = NEW(scratch, double complex, size),
                   *work = NEW(scratch, double complex, size),
                   *of_place = NEW(scratch, double complex, m),
                   *of_frequency = NEW(scratch, double complex, m);
    TRY(arena_check(scratch, error));
    fourier_roots(roots, size);
    for (int64_t j = 0; j < m; j++) {
        of_place[j] = turn(j * j, m);
        of_frequency[j] = turn(j * j + j, m) * normaliser(j, m);
        chirp[j] = chirp[(size - j) % size] = conj(of_place[j]) / (double)size;
    }
    fourier_transform(chirp, size, roots);
    const double complex *before = way == TO_COSINES ? of_place : of_frequency,
                         *after = way == TO_COSINES ? of_frequency : of_place;
    for (int64_t i = 0; i < lines.outer * lines.inner; i++) {
        float *line = arrays + i / lines.inner * m * lines.inner + i % lines.inner;
        for (int64_t j = 0; j < size; j++)
            work[j] = j < m ? line[j * lines.inner] * before[j] : 0;
        fourier_transform(work, size, roots);
        for (int64_t j = 0; j < size; j++)
            work[j] = conj(work[j] * chirp[j]);
        fourier_transform(work, size, roots);
        for (int64_t j = 0; j < m; j++)
            line[j * lines.inner] = (float)creal(conj(work[j]) * after[j]);
    }
    return PLANTED_OK;
}

planted_status cosine_transform(const Shape *shape, CosineWay way, float *arrays, int64_t count,
                                Arena *scratch, planted_error *error) {
    const ArenaBlock *mark = scratch->newest;
    for (int axis = 0; axis < shape->axes; count *= shape->extent[axis++]) {
        const Lines lines = {count, shape->extent[axis], shape_size_from(shape, axis + 1)};
        TRY((lines.length <= MATRIX_LENGTH_MAX ? by_matrix : by_chirps)(lines, way, arrays, scratch,
                                                                        error));
        arena_rewind(scratch, mark);
    }
    return PLANTED_OK;
}
