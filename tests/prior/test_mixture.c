/* Mixtures that are made from others, against their moments. */
#include "checks.h"
#include "prior/mixture.h"

enum { N = 6, RANK = 2, CLUSTERS = 2 };

/* Each cluster's factors are two of the axes. */
static Mixture example(float mean_size, float remainder) {
    Mixture m = {CLUSTERS, RANK, .length = N};
    assert_ok(mixture_allocate(&m, &memory, &error));
    for (int c = 0; c < CLUSTERS; c++) {
        const float *mean = normals(N);
        m.weights[c] = c ? 0.7f : 0.3f;
        m.remainders[c] = remainder;
        for (int j = 0; j < N; j++)
            m.means[c * N + j] = mean_size * mean[j];
        for (int l = 0; l < RANK; l++) {
            m.factors[(c * RANK + l) * N + c + 2 * l] = 1;
            m.variances[c * RANK + l] = 0.4f / (float)(1 + c + l);
        }
    }
    return m;
}

static double covariance(const Mixture *m, int64_t c, int i, int j) {
    double sum = i == j ? m->remainders[c] : 0;
    for (int64_t l = c * RANK; l < (c + 1) * RANK; l++)
        sum += (double)(m->variances[l] - m->remainders[c]) * m->factors[l * N + i] *
               m->factors[l * N + j];
    return sum;
}

static double energy(const Mixture *m, int64_t c) {
    double sum = plain_dot(m->means + c * N, m->means + c * N, N);
    for (int j = 0; j < N; j++)
        sum += covariance(m, c, j, j);
    return sum;
}

TEST(longer_tails_keep_each_clusters_weight_and_energy) {
    const Mixture m = example(0.3f, 0.01f);
    Mixture out;
    assert_ok(mixture_lengthen_tails(&m, &out, &memory, &error));
    assert_int_equal(out.clusters, 2 * CLUSTERS);
    for (int c = 0; c < CLUSTERS; c++) {
        const int narrow = 2 * c, wide = narrow + 1;
        assert_close(out.weights[narrow] + out.weights[wide], m.weights[c], 1e-6);
        assert_close(energy(&out, narrow), energy(&m, c), 1e-5);
        assert_close(energy(&out, wide), energy(&m, c), 1e-5);
        for (int j = 0; j < N; j++) {
            assert_true(covariance(&out, narrow, j, j) < covariance(&m, c, j, j));
            assert_true(covariance(&out, wide, j, j) > covariance(&m, c, j, j));
        }
    }
}

/* Without a remainder nothing is approximated. Here (W x)[i] = 2 x[i] - x[i - 1]. */
TEST(a_whitened_cluster_has_the_whitened_moments_at_unit_energy) {
    const Mixture m = example(0.3f, 0);
    float taps[2 * N] = {2, 2, 2, 2, 2, 2, 0, -1, -1, -1, -1, -1};
    Mixture out;
    assert_ok(mixture_whiten(&m, &(Whitener){N, 2, {0, 1}, .taps = taps}, &out, &memory, &error));
    for (int c = 0; c < CLUSTERS; c++) {
        double mean[N], wanted[N][N] = {{0}}, total = 0;
        for (int i = 0; i < N; i++) {
            mean[i] = 2.0 * m.means[c * N + i] - (i ? m.means[c * N + i - 1] : 0);
            for (int j = 0; j < N; j++)
                for (int a = i > 0; a >= 0; a--)
                    for (int b = j > 0; b >= 0; b--)
                        wanted[i][j] += (2 - 3 * a) * (2 - 3 * b) * covariance(&m, c, i - a, j - b);
            total += square(mean[i]) + wanted[i][i];
        }
        for (int i = 0; i < N; i++) {
            assert_close(out.means[c * N + i], mean[i] / sqrt(total), 1e-5);
            for (int j = 0; j < N; j++)
                assert_close(covariance(&out, c, i, j), wanted[i][j] / total, 1e-5);
        }
    }
}

RUN_TESTS(CASE(longer_tails_keep_each_clusters_weight_and_energy),
          CASE(a_whitened_cluster_has_the_whitened_moments_at_unit_energy))
