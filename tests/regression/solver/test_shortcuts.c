/* The quick ways to a step, against the plain ones. */
#include "checks.h"
#include "regression/solver/segment_moments.h"
#include "regression/solver/truncated.h"

enum { ROWS = 900, RANK = 120 };

TEST(moments_give_the_sums_of_the_basis) {
    const float *index = normals(ROWS);
    double y[ROWS], weights[ROWS], offsets[ROWS];
    Curve curve = {.segments = 9, .low = -2, .high = 1.5}; /* some rows lie beyond each end */
    for (int i = 0; i < ROWS; i++) {
        y[i] = sin(3.0 * index[i]) + cos(i);
        weights[i] = 0.5 + i % 3;
        offsets[i] = sin(i) / 4;
        curve.coefficients[i % curve_size(&curve)] = cos(2 * i);
    }
    for (int is_weighted = 0; is_weighted < 2; is_weighted++) {
        const Response response = {y, ROWS, FAMILY_GAUSSIAN, is_weighted ? weights : NULL,
                                   .offsets = is_weighted ? offsets : NULL};
        const Expansion found = expand_by_moments(&response, index, &curve);
        Expansion plain = {.deviance = 0};
        for (int i = 0; i < ROWS; i++) {
            const CurvePoint point = curve_at(&curve, index[i]);
            const RowFit fit = row_fit(&response, i, point.value);
            plain.deviance += square(fit.score) / fit.information;
            plain.information += fit.information;
            add_scaled(plain.gradient + point.first, fit.score, point.basis, BAND);
            for (int a = 0; a < BAND; a++)
                add_scaled(plain.gram.at[point.first + a], fit.information * point.basis[a],
                           point.basis + a, BAND - a);
        }
        assert_close(found.deviance, plain.deviance, 1e-9);
        assert_close(found.information, plain.information, 1e-9);
        for (int i = 0; i < curve_size(&curve); i++) {
            assert_close(found.gradient[i], plain.gradient[i], 1e-9);
            for (int k = 0; k < BAND; k++)
                assert_close(found.gram.at[i][k], plain.gram.at[i][k], 1e-9);
        }
    }
}

typedef struct {
    double gain, freedom;
} Outcome;

static Outcome step_from_start(const Sample *sample, double ridge, bool in_full) {
    double direction[RANK] = {0.8, 0.6};
    Candidate candidate = {direction, smooth_begin(&sample->response, 12, 1e-3), ridge};
    Newton newton;
    assert_ok(newton_create(sample, &newton));
    newton.needs_full_steps = in_full;
    newton_fit_curve(&newton, &candidate, false);
    const double gain = newton_step(&newton, &candidate, 1e-6);
    assert_int_equal(newton.is_formed, in_full);
    return (Outcome){gain, newton_freedom(&newton, &candidate)};
}

TEST(a_truncated_step_gains_what_a_full_one_does) {
    planted_result result = {.first = NULL};
    const Job job = {&(planted_options){.cancelled = false}, &error, &result, .scratch = &memory};
    const float *cells = normals(ROWS * RANK);
    double *x = NEW(&memory, double, ROWS *RANK), y[ROWS];
    widen(x, cells, ROWS * RANK);
    for (int i = 0; i < ROWS; i++) /* a bent relation, which ties the direction to the curve */
        x[i * RANK + 2] += square(x[i * RANK]) - 1;
    const Dataset dataset = {&job, x, RANK, .response = {y, ROWS, .family = FAMILY_GAUSSIAN}};
    Sample sample;
    assert_ok(sample_whiten(&dataset, all_rows(&dataset), index_columns(&dataset), &sample));
    for (int i = 0; i < ROWS; i++)
        y[i] = tanh(0.9 * sample.x.z[i * RANK + 1] + 0.4 * sample.x.z[i * RANK + 7]) + cos(i) / 4;
    for (int is_shrunk = 0; is_shrunk < 2; is_shrunk++) {
        const Outcome full = step_from_start(&sample, 0.3 * is_shrunk, true),
                      truncated = step_from_start(&sample, 0.3 * is_shrunk, false);
        assert_true(full.gain > 0.1 && (full.freedom < 100) == is_shrunk);
        assert_close(truncated.gain, full.gain, 0.03 * full.gain);
        assert_close(truncated.freedom, full.freedom, 0.02 * full.freedom);
    }
}

RUN_TESTS(CASE(moments_give_the_sums_of_the_basis),
          CASE(a_truncated_step_gains_what_a_full_one_does))
