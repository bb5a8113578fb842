#include "checks.h"
#include "linalg/dense.h"
#include "linalg/subspace.h"
#include "linalg/vectors.h"
#include "prior/span.h"

enum { LENGTH = 30, RANK = 3, CLUSTERS = 2 };

/* Minus twice the log density of one cluster at this amplitude, by a dense factorisation. */
static double dense_deviance(const Mixture *m, int64_t c, const float *x, double power) {
    double covariance[LENGTH * LENGTH], gap[LENGTH], solved[LENGTH], log_determinant = 0;
    for (int i = 0; i < LENGTH; i++) {
        solved[i] = gap[i] = x[i] - sqrt(power) * m->means[c * LENGTH + i];
        for (int j = 0; j < LENGTH; j++) {
            double entry = i == j ? m->remainders[c] : 0;
            for (int64_t l = c * RANK; l < (c + 1) * RANK; l++)
                entry += (m->variances[l] - m->remainders[c]) * m->factors[l * LENGTH + i] *
                         m->factors[l * LENGTH + j];
            covariance[i * LENGTH + j] = (i == j) + power * entry;
        }
    }
    assert_true(cholesky(covariance, LENGTH));
    cholesky_solve(covariance, LENGTH, solved, 1);
    for (int i = 0; i < LENGTH; i++)
        log_determinant += 2 * log(covariance[i * LENGTH + i]);
    return dot(gap, solved, LENGTH) + log_determinant;
}

/* The remainders are wide, so that no cluster gives way to the data. */
TEST(the_deviance_is_the_mixtures) {
    static planted_result result;
    const Job job = {.error = &error, .result = &result, .scratch = &memory};
    Mixture m = {CLUSTERS,
                 RANK,
                 LENGTH,
                 (float[]){0.3f, 0.7f},
                 normals(CLUSTERS * LENGTH),
                 normals(CLUSTERS * RANK * LENGTH),
                 (float[]){0.3f, 0.2f, 0.1f, 0.25f, 0.15f, 0.1f},
                 (float[]){0.06f, 0.07f}};
    float *rows = normals(2 * LENGTH), x[LENGTH];
    Span span;
    scale_f32(m.means, 0.05, m.means, CLUSTERS * LENGTH);
    scale_f32(rows, 3, rows, 2 * LENGTH);
    for (int64_t c = 0; c < CLUSTERS; c++)
        assert_ok(orthonormalise(m.factors + c * RANK * LENGTH, RANK, LENGTH, &memory, &error));
    assert_ok(
        span_create(&job, &(Bank){.live = LENGTH}, &m, (Rows){rows, 2, LENGTH, LENGTH}, &span));
    float *work = NEW(&memory, float, span_work_size(&span));
    for (int angle = 0; angle < 6; angle++) {
        mix_f32(x, cos(angle), rows, sin(angle), rows + LENGTH, LENGTH);
        double density = 0;
        for (int64_t c = 0; c < CLUSTERS; c++)
            density +=
                m.weights[c] * exp(-dense_deviance(&m, c, x, dot_f32(x, x, LENGTH) - LENGTH) / 2);
        assert_close(span_deviance(&span, (double[]){cos(angle), sin(angle)}, work),
                     -2 * log(density), 1e-3);
    }
}

RUN_TESTS(CASE(the_deviance_is_the_mixtures))
