#include "special/lattice.h"

#include "base/numbers.h"
#include "linalg/dense.h"

enum { CANDIDATES = 48 };

/* Korobov's lattice has the points i (1, a, a^2, ...) / n, modulo 1. This is its squared worst
 * error on periodic functions, plus 1. Each coordinate counts 1 / dim, so that pairs matter most.
 */
static double worst_error(int n, int dim, int64_t generator, double *products) {
    for (int i = 0; i <= n / 2; i++)
        products[i] = 1;
    for (int64_t j = 0, stride = 1; j < dim; j++, stride = stride * generator % n)
        for (int64_t i = 0, at = 0; i <= n / 2; i++, at += stride - (at + stride >= n ? n : 0)) {
            const double x = (double)at * (1.0 / n);
            products[i] *= 1 + 2 * M_PI * M_PI / dim * (x * x - x + 1.0 / 6);
        }
    return mean_of(products, n / 2 + 1);
}

static int64_t best_generator(int n, int dim, double *scratch) {
    const double golden = 0.6180339887498949; /* its multiples spread the candidates evenly */
    int64_t best = 1;
    double least = INFINITY;
    for (int i = 1; i <= CANDIDATES; i++) {
        const int64_t candidate = 2 + (int64_t)(fmod(i * golden, 1) * (n - 4) / 2);
        const double error = worst_error(n, dim, candidate, scratch);
        if (error < least) {
            least = error;
            best = candidate;
        }
    }
    return best;
}

static planted_status match_moments(int count, int dim, double *points, const double *weights,
                                    Arena *scratch, planted_error *error) {
    double *moments = NEW(scratch, double, dim *dim), *map = NEW(scratch, double, dim *dim),
           *copy = CLONE(scratch, double, points, (int64_t)count *dim);
    TRY(arena_check(scratch, error));
    for (int64_t i = 0; i < count; i++)
        rescale(points + i * dim, sqrt(weights[i]), dim);
    add_gram(points, count, dim, moments);
    TRY(symmetric_power(moments, dim, -0.5, map, error));
    matrix_product(count, dim, dim, 1, copy, AS_IS, map, AS_IS, 0, points);
    return PLANTED_OK;
}

/* A coordinate u becomes z = scale logit(u). The logistic law's tails outlast the normal's, so the
 * weighted integrand vanishes smoothly on the cube's faces, which makes it periodic. A scale of
 * 0.58 gives the most even weights, as many dimensions need; a wider one is smoother. The widening
 * was the best of four on the closed forms for erf, in 4 to 16 dimensions. */
planted_status normal_lattice(int prime, int dim, double *points, double *weights, Arena *scratch,
                              planted_error *error) {
    const double scale = 0.58 + 1.5 / dim;
    double *places = NEW(scratch, double, prime), *masses = NEW(scratch, double, prime);
    TRY(arena_check(scratch, error));
    const int64_t generator = best_generator(prime, dim, places);
    for (int i = 1; i < prime; i++) {
        const double u = (double)i / prime;
        places[i] = scale * log(u / (1 - u));
        masses[i] = exp(-square(places[i]) / 2) / (u * (1 - u));
    }
    for (int64_t i = 0; i < prime - 1; i++) {
        weights[i] = 1;
        for (int64_t j = 0, at = i + 1; j < dim; j++, at = at * generator % prime) {
            points[i * dim + j] = places[at];
            weights[i] *= masses[at];
        }
    }
    rescale(weights, 1 / (mean_of(weights, prime - 1) * (prime - 1)), prime - 1);
    return match_moments(prime - 1, dim, points, weights, scratch, error);
}
