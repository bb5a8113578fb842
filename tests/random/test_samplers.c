/* Statistical checks allow five standard errors. */
#include "kernels/plain_sampler.h"
#include "random/law.h"
#include "special/tails.h"

TEST(every_instruction_set_draws_the_plain_samplers_numbers) {
    enum { COUNT = 4000 + 7 };
    double wanted[COUNT + DRAW_BLOCK];
    float got[COUNT];
    FOR_EACH_KERNEL
    for (Draw draw = DRAW_NORMAL; draw <= DRAW_LAPLACE; draw++) {
        LaneRngs fast = lanes_open((RngKey){1, PURPOSE_INPUTS, draw}), plain = fast;
        kernel->draw(&fast, draw, got, COUNT);
        plain_blocks(&plain, draw, wanted, COUNT);
        for (int i = 0; i < COUNT; i++)
            assert_close(got[i], wanted[i], 1e-5);
        assert_memory_equal(&fast, &plain, sizeof fast);
    }
}

static void check_share(int64_t hits, int64_t count, double chance) {
    assert_close((double)hits, chance * (double)count, 5 * sqrt(chance * (double)count));
}

TEST(normal_tails_and_independence) {
    enum { COUNT = 1 << 23 };
    float *z = NEW(&memory, float, COUNT);
    draw_normals((RngKey){2, PURPOSE_NOISE, 0}, z, COUNT);
    for (int half_sigmas = -9; half_sigmas <= 9; half_sigmas += 3) {
        int64_t beyond = 0;
        for (int i = 0; i < COUNT; i++)
            beyond +=
                half_sigmas < 0 ? 2 * z[i] < (float)half_sigmas : 2 * z[i] > (float)half_sigmas;
        check_share(beyond, COUNT, normal_tail(fabs(half_sigmas / 2.0)));
    }
    static const int lags[] = {1, RNG_LANES, DRAW_BLOCK};
    for (int i = 0; i < COUNT_OF(lags); i++)
        assert_close(plain_dot(z, z + lags[i], COUNT - lags[i]) / COUNT, 0, 5 / sqrt(COUNT));
}

TEST(every_law_has_identity_covariance_and_its_own_kurtosis) {
    enum { DIM = 6, COUNT = 200000 };
    static const struct {
        const char *name;
        double kurtosis;
    } laws[] = {{"gaussian", 3},     {"sphere", 3.0 * 6 / 8}, {"ball", 3.0 * 8 / 10},
                {"student:16", 3.5}, {"cube", 1.8},           {"rademacher", 1},
                {"laplace", 6}};
    for (int i = 0; i < COUNT_OF(laws); i++) {
        Law law;
        assert_ok(law_parse(laws[i].name, DIM, &law, &error));
        LaneRngs entries = lanes_open((RngKey){3, PURPOSE_INPUTS, 0});
        Rng radii = rng_open((RngKey){3, PURPOSE_RADII, 0});
        double mean = 0, variance = 0, cross = 0, fourth = 0, eighth = 0;
        for (int sample = 0; sample < COUNT; sample++) {
            float x[DIM];
            law_sample(&law, &entries, &radii, x);
            mean += x[0];
            variance += square(x[5]);
            cross += x[1] * x[2];
            fourth += square(square(x[3]));
            eighth += square(square(square(x[3])));
        }
        assert_close(mean / COUNT, 0, 5 / sqrt(COUNT));
        assert_close(cross / COUNT, 0, 5 / sqrt(COUNT));
        assert_close(variance / COUNT, 1, 5 * sqrt(laws[i].kurtosis / COUNT));
        assert_close(fourth / COUNT, laws[i].kurtosis, 5 * sqrt(eighth) / COUNT);
    }
}

TEST(chi_squared_tails) {
    enum { COUNT = 100000 };
    static const double freedoms[] = {1, 2.5, 30, 1e6};
    Rng rng = rng_open((RngKey){4, PURPOSE_RADII, 0});
    for (int i = 0; i < COUNT_OF(freedoms); i++) {
        double cut = freedoms[i] + 2 * sqrt(2 * freedoms[i]);
        int64_t beyond = 0;
        for (int draw = 0; draw < COUNT; draw++)
            beyond += rng_chi_squared(&rng, freedoms[i]) > cut;
        check_share(beyond, COUNT, chi_squared_tail(cut, freedoms[i]));

        LaneRngs lanes = lanes_open((RngKey){4, PURPOSE_INPUTS, 0});
        Rng retries[RNG_LANES];
        float *draws = NEW(&memory, float, 3 * COUNT);
        for (int lane = 0; lane < RNG_LANES; lane++)
            retries[lane] = rng_open((RngKey){4, PURPOSE_START, (uint64_t)lane});
        lanes_chi_squared(&lanes, retries, freedoms[i], draws + COUNT, draws, COUNT);
        int64_t low = 0, high = 0;
        for (int draw = 0; draw < COUNT; draw++) {
            low += draws[draw] < freedoms[i] / 10;
            high += draws[draw] > cut;
        }
        check_share(low, COUNT, 1 - chi_squared_tail(freedoms[i] / 10, freedoms[i]));
        check_share(high, COUNT, chi_squared_tail(cut, freedoms[i]));
    }
}

TEST(keys_are_philox) {
    /* The published answer of Philox4x64-10 for a zero counter and key starts 16554d9eca36314c. */
    LaneRngs rngs = lanes_open((RngKey){0});
    assert_int_equal(rngs.word[1][0][0], 0x16554d9e);
    assert_int_equal(rngs.word[0][0][0], 0xca36314c);
}

RUN_TESTS(CASE(every_instruction_set_draws_the_plain_samplers_numbers),
          CASE(normal_tails_and_independence),
          CASE(every_law_has_identity_covariance_and_its_own_kurtosis), CASE(chi_squared_tails),
          CASE(keys_are_philox))
