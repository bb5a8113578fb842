/* The whitener against the dense matrix that its header describes. */
#include "checks.h"
#include "linalg/whitener.h"

enum { N = 37, DEAD = 9, ROWS = 19 };

static bool is_dead(const Whitener *w, int64_t j) {
    return w->bands && j == DEAD;
}

/* Its factors are sine waves on the live coordinates, which are orthonormal. */
static Whitener example(int bands, int factor_count) {
    Whitener w = {N,
                  bands,
                  {0, 1, 2, 11},
                  normals(4 * N),
                  factor_count,
                  NEW(&memory, float, 3 * N),
                  {0.2f, 0.5f, 0.9f}};
    for (int b = 0; b < bands; b++)
        for (int64_t j = 0; j < N; j++) {
            float *tap = w.taps + b * N + j;
            *tap = b == 0 ? 1 + fabsf(*tap) : 0.3f * *tap;
            if (j < w.lags[b] || j == DEAD || j - w.lags[b] == DEAD) *tap = 0;
        }
    for (int k = 0; k < factor_count; k++)
        for (int j = 0, place = 0; j < N; j++)
            if (j != DEAD)
                w.factors[k * N + j] = (float)(sqrt(2.0 / N) * sin(M_PI * (k + 1) * ++place / N));
    return w;
}

static double *dense(const Whitener *w) {
    double *banded = NEW(&memory, double, N *N), *whole = NEW(&memory, double, N *N);
    for (int64_t i = 0; i < N; i++) {
        banded[i * N + i] = 1;
        for (int b = 0; b < w->bands; b++)
            if (i >= w->lags[b]) banded[i * N + i - w->lags[b]] = w->taps[b * N + i];
    }
    for (int i = 0; i < N; i++)
        for (int m = 0; m < N; m++) {
            double shrinkage = i == m;
            for (int k = 0; k < w->factor_count; k++)
                shrinkage += (w->gains[k] - 1.0) * w->factors[k * N + i] * w->factors[k * N + m];
            for (int j = 0; j < N; j++)
                whole[i * N + j] += shrinkage * banded[m * N + j];
        }
    return whole;
}

static void check_products(const Whitener *w) {
    const double *matrix = dense(w);
    const float *x = normals(N);
    float *forward = normals(N), *backward = normals(N);
    whiten(w, x, forward);
    whiten_transposed(w, CLONE(&memory, float, x, N), backward);
    for (int i = 0; i < N; i++) {
        double by_row = 0, by_column = 0;
        for (int j = 0; j < N; j++) {
            by_row += matrix[i * N + j] * x[j];
            by_column += matrix[j * N + i] * x[j];
        }
        assert_close(forward[i], by_row, 1e-5);
        assert_close(backward[i], by_column, 1e-5);
    }
}

static void check_inverse(const Whitener *w) {
    const float *x = normals(ROWS * N);
    float *singly = normals(ROWS * N), *together = normals(ROWS * N);
    for (int i = 0; i < ROWS; i++) {
        whiten(w, x + i * N, singly + i * N);
        whiten(w, x + i * N, together + i * N);
        unwhiten(w, singly + i * N);
    }
    unwhiten_rows(w, together, ROWS, normals(ROWS * N));
    for (int i = 0; i < ROWS * N; i++) {
        assert_close(singly[i], is_dead(w, i % N) ? 0 : x[i], 1e-4);
        assert_close(together[i], is_dead(w, i % N) ? 0 : x[i], 1e-4);
    }
}

static void for_each_example(void (*check)(const Whitener *)) {
    for (int bands = 0; bands <= 4; bands++)
        for (int factors = 0; factors <= 3; factors += 3) {
            const Whitener w = example(bands, factors);
            check(&w);
        }
}

TEST(products_are_the_dense_ones) {
    for_each_example(check_products);
}

TEST(unwhitening_undoes_whitening) {
    for_each_example(check_inverse);
}

TEST(the_mean_gain_is_the_energy_of_a_live_row) {
    for (int bands = 0; bands <= 4; bands++) {
        const Whitener w = example(bands, 0);
        const double *matrix = dense(&w);
        double energy = 0;
        for (int i = 0; i < N * N; i++)
            energy += square(matrix[i]);
        assert_close(whitener_mean_gain(&w), energy / (bands ? N - 1 : N), 1e-5);
    }
}

RUN_TESTS(CASE(products_are_the_dense_ones), CASE(unwhitening_undoes_whitening),
          CASE(the_mean_gain_is_the_energy_of_a_live_row))
