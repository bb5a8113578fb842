#include "checks.h"
#include "linalg/dense.h"
#include "linalg/vectors.h"
#include "spike/structure/learned.h"

static planted_result result;
static const Job job = {.error = &error, .result = &result, .scratch = &memory, .threads = 1};

static float *noisy(const float *signal, int64_t n) {
    float *f = normals(n);
    add_scaled_f32(f, 1, signal, n);
    return f;
}

static double squared_error(const float *a, const float *b, int64_t n) {
    return dot_f32(a, a, n) - 2 * dot_f32(a, b, n) + dot_f32(b, b, n);
}

/* Means of variance 4 are shrunk by 4/5, which is also the posterior's variance. */
TEST(normal_means_get_wieners_gain) {
    enum { COUNT = 40000 };
    for (MeansLaw law = LAW_UNIMODAL; law < LAW_COUNT; law++) {
        if (law == LAW_NONNEG) continue;
        float *f = normals(COUNT), *variances = NEW(&memory, float, COUNT);
        scale_f32(f, sqrt(5), f, COUNT);
        float *means = CLONE(&memory, float, f, COUNT);
        const double total =
            shrink_means(means_model_create(&memory, law), means, COUNT, 1, variances);
        assert_close(dot_f32(means, f, COUNT) / dot_f32(f, f, COUNT), 0.8, 0.01);
        assert_close(total / COUNT, 0.8, 0.02);
    }
}

/* One mean in ten is 4, and the others are 0. Bayes' rule is then a logistic curve. */
TEST(two_values_get_bayes_rule) {
    enum { COUNT = 40000 };
    float *f = normals(COUNT), *variances = NEW(&memory, float, COUNT);
    for (int i = 0; i < COUNT; i += 10)
        f[i] += 4;
    for (MeansLaw law = LAW_NONNEG; law <= LAW_ANY; law++) {
        float *means = CLONE(&memory, float, f, COUNT);
        double distance = 0;
        shrink_means(means_model_create(&memory, law), means, COUNT, 1, variances);
        for (int i = 0; i < COUNT; i++)
            distance += square(means[i] - 4 / (1 + 9 * exp(8 - 4.0 * f[i]))) / COUNT;
        assert_true(distance < 0.02);
    }
}

/* Far above the noise nothing is shrunk, so the bands must add up to the signal. */
TEST(wavelets_keep_a_clear_signal) {
    static const Shape shapes[] = {
        {1, {8}}, {1, {301}}, {2, {17, 40}}, {3, {9, 16, 3}}, {3, {8, 8, 8}}};
    const MeansModel *model = means_model_create(&memory, LAW_UNIMODAL);
    for (int i = 0; i < WAVELET_COUNT * COUNT_OF(shapes); i++) {
        const Shape *shape = shapes + i / WAVELET_COUNT;
        const int64_t n = shape_size(shape);
        const Wavelets *w =
            wavelets_create(&memory, (WaveletKind)(i % WAVELET_COUNT), shape, model, (Rows){0});
        float *signal = normals(n), *variances = NEW(&memory, float, n);
        scale_f32(signal, 1e4, signal, n);
        float *estimate = CLONE(&memory, float, signal, n);
        const double freedom =
            wavelets_denoise(w, estimate, variances, NEW(&memory, float, wavelets_work_size(w)));
        assert_close(freedom / (double)n, 1, 0.02);
        for (int64_t j = 0; j < n; j++) {
            assert_close(estimate[j], signal[j], 0.3);
            assert_close(variances[j], 1, 0.1);
        }
    }
}

enum { LENGTH = 48 };

/* For a Gaussian prior one step is the exact posterior mean, which a dense solve also gives. */
TEST(a_newton_step_solves_a_gaussian_problem) {
    Whitener w = {LENGTH, 2, {0, 1}, .taps = NEW(&memory, float, 2 * LENGTH)};
    float gains[LENGTH], shrunk[LENGTH], x[LENGTH] = {0}, signal[LENGTH], columns[LENGTH][LENGTH];
    double matrix[LENGTH * LENGTH], exact[LENGTH];
    float *f = normals(LENGTH);
    Frame frame;
    for (int j = 0; j < LENGTH; j++) {
        w.taps[j] = 1 + 0.5f * (float)(j % 3);
        w.taps[LENGTH + j] = j ? -0.7f : 0;
        gains[j] = 0.95f / (1 + (float)j / 8);
    }
    scale_f32(f, 100, f, LENGTH);
    assert_ok(frame_create(&job, &w, cosine_plan(&memory, &(Shape){1, {LENGTH}}, 1), &frame));
    float *work = NEW(&memory, float, frame_work_size(&frame));
    for (int j = 0; j < LENGTH; j++) {
        x[j] = 1;
        frame_signal(&frame, x, signal, work);
        whiten(&w, signal, columns[j]);
        x[j] = 0;
    }
    for (int i = 0; i < LENGTH; i++) {
        exact[i] = dot_f32(columns[i], f, LENGTH);
        for (int j = 0; j < LENGTH; j++)
            matrix[i * LENGTH + j] =
                dot_f32(columns[i], columns[j], LENGTH) + (i == j ? 1 / gains[i] - 1 : 0);
    }
    assert_true(cholesky(matrix, LENGTH));
    cholesky_solve(matrix, LENGTH, exact, 1);
    frame_scores(&frame, f, x, shrunk, work);
    times_f32(shrunk, shrunk, gains, LENGTH);
    frame_step(&frame, shrunk, gains, x, work);
    for (int j = 0; j < LENGTH; j++)
        assert_close(x[j], exact[j], 0.3);
}

static float example(Structure structure, int64_t j, float normal) {
    const float t = (float)j;
    switch (structure) {
    case STRUCTURE_SMOOTH: return 0.8f * sinf(t * t / 9e4f) + 0.5f * cosf(t / 90);
    case STRUCTURE_PEAKED: return j % 400 < 150 ? 6.0f : 0;
    case STRUCTURE_PERIODIC: return cosf(1.3f * t);
    case STRUCTURE_SPARSE: return fabsf(normal) > 2.3f ? 3 * normal : 0;
    case STRUCTURE_NONNEG: return normal > 0.7f ? 6 * (normal - 0.7f) : 0;
    case STRUCTURE_CLUSTERED: return normal > 0.5f ? 5.0f : -2.0f;
    default: return normal;
    }
}

/* Stein's estimate holds only if the degrees of freedom are the true divergence. */
TEST(each_kind_of_signal_is_named_and_its_error_foreseen) {
    enum { PLACES = 2000 };
    const Whitener identity = {.length = PLACES};
    Families families;
    Learned learned;
    LearnedPosterior posterior;
    assert_ok(families_create(&job, &(Shape){1, {PLACES}}, &identity,
                              structures_named(STRUCTURE_AUTO), 1e6, &families));
    assert_ok(learned_create(&job, &families, &learned));
    assert_ok(learned_posterior_create(&job, PLACES, &posterior));
    for (Structure structure = STRUCTURE_NONE; structure < STRUCTURE_COUNT; structure++) {
        float *signal = normals(PLACES);
        for (int64_t j = 0; j < PLACES; j++)
            signal[j] = example(structure, j, signal[j]);
        const float *f = noisy(signal, PLACES), *white = posterior.blend.white;
        learned_denoise(&learned, families.available, f, &posterior);
        assert_int_equal(posterior.blend.structure, structure);
        const double error_made = squared_error(white, signal, PLACES),
                     overfit = dot_f32(white, f, PLACES) - dot_f32(white, signal, PLACES) -
                               dot_f32(signal, f, PLACES) + dot_f32(signal, signal, PLACES),
                     energy = dot_f32(signal, signal, PLACES);
        assert_true(error_made < (structure == STRUCTURE_NONE ? 1.1 : 0.7) * PLACES * energy /
                                     (energy + PLACES));
        assert_close(posterior.blend.freedom, overfit, 30 + 0.2 * overfit);
    }
}

RUN_TESTS(CASE(normal_means_get_wieners_gain), CASE(two_values_get_bayes_rule),
          CASE(wavelets_keep_a_clear_signal), CASE(a_newton_step_solves_a_gaussian_problem),
          CASE(each_kind_of_signal_is_named_and_its_error_foreseen))
