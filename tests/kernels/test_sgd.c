/* The fused SGD kernels against the algorithm as the paper writes it, in double. */
#include "kernels/plain_sampler.h"
#include "link/link.h"

enum { DIM = 37, PADDED = 64 };

static void plain_step(double *theta, const double *x, double label, const Link *link, double step,
                       double clip) {
    double slope = 0, a = dot(x, theta, DIM), miss = link_at(link, a, &slope) - label,
           c = 2 * step * miss * slope;
    double length = fabs(c) * sqrt(dot(x, x, DIM) - a * a);
    if (clip > 0 && length > clip) c *= clip / length;
    for (int i = 0; i < DIM; i++)
        theta[i] -= c * (x[i] - a * theta[i]);
    normalise(theta, DIM);
}

static void plain_sample(const SgdRule *rule, LaneRngs *rngs, int lane, double *x) {
    if (rule->along) plain_blocks(rngs, rule->draw, x, DIM);
    for (int i = 0; !rule->along && i < DIM; i += 2)
        plain_pair(rngs, lane, rule->draw, x + i);
    if (rule->on_sphere) rescale(x, sqrt(DIM / dot(x, x, DIM)), DIM);
}

/* Follows the block's last trial, and returns the largest gap in a coordinate of theta. */
static double gap_after(const Kernels *kernel, SgdRule rule, int steps) {
    const int width = rule.along ? 1 : kernel->lanes, lane = width - 1;
    SgdBlock block = {
        NEW(&memory, float, PADDED *width),         NEW(&memory, float, PADDED *width),
        NEW(&memory, float, PADDED *width),         NEW(&memory, float, PADDED *width),
        lanes_open((RngKey){5, PURPOSE_INPUTS, 0}), .radii = normals((steps + 1) * width),
        .label_noise = normals((steps + 1) * width)};
    double theta[DIM], truth[DIM], reached[DIM], x[PADDED];
    widen(truth, normals(DIM), DIM);
    widen(theta, normals(DIM), DIM);
    add_scaled(theta, 0.45, truth, DIM);
    normalise(truth, DIM);
    normalise(theta, DIM);
    for (int i = 0; i < DIM * width; i++) {
        block.truth[i] = (float)truth[i / width];
        block.iterate[i] = (float)theta[i / width];
    }
    for (int i = 0; i < RNG_LANES; i++)
        block.keep[i] = rule.compensated ? 0 : 1;
    LaneRngs rngs = block.rngs;
    kernel->sgd_full(&rule, &block, 1, steps + 1);

    int before_weak = 0;
    for (int t = 0; t <= steps; t++) {
        before_weak += before_weak == t && fabs(dot(theta, truth, DIM)) < 0.5;
        if (t == steps) break;
        plain_sample(&rule, &rngs, lane, x);
        rescale(x, block.radii[t * width + lane], DIM);
        double label =
            link_at(rule.teacher, dot(x, truth, DIM), NULL) + block.label_noise[t * width + lane];
        plain_step(theta, x, label, rule.student,
                   before_weak > t ? rule.first_step : rule.later_step, rule.clip);
    }
    assert_int_equal(block.hits.before_weak[lane], before_weak);
    assert_close(block.overlap[lane], dot(theta, truth, DIM), 1e-4);
    for (int i = 0; i < DIM; i++)
        reached[i] = block.iterate[i * width + lane];
    normalise(reached, DIM);
    double gap = 0;
    for (int i = 0; i < DIM; i++)
        gap = fmax(gap, fabs(reached[i] - theta[i]));
    return gap;
}

TEST(iterations_follow_the_paper) {
    Link teacher, student;
    assert_ok(link_parse("hermite:0,1,0.2,0.02", DIM, &teacher, &error));
    assert_ok(link_parse("tanh(t) + t/(2 + cos(t)) - t^2/20", DIM, &student, &error));
    FOR_EACH_KERNEL
    for (int variant = 0; variant < 32; variant++) {
        SgdRule rule = {
            &teacher,    &student, DIM,   (Draw)(variant % 4),     variant % 3 == 0, variant & 4,
            variant & 8, 1e-3f,    3e-4f, variant & 16 ? 0.01f : 0};
        assert_close(gap_after(kernel, rule, 200), 0, 1e-4);
    }
}

TEST(compensation_keeps_steps_below_rounding) {
    Link link;
    assert_ok(link_parse("hermite1", DIM, &link, &error));
    FOR_EACH_KERNEL
    {
        SgdRule rule = {&link, &link, DIM, DRAW_NORMAL, .first_step = 1e-9f, .later_step = 1e-9f};
        assert_true(gap_after(kernel, rule, 10000) > 1e-6);
        rule.compensated = true;
        assert_close(gap_after(kernel, rule, 10000), 0, 1e-7);
    }
}

TEST(given_rows_follow_the_paper) {
    enum { ROWS = 50 };
    Link link;
    assert_ok(link_parse("hermite3", DIM, &link, &error));
    FOR_EACH_KERNEL
    {
        const float *rows = normals(ROWS * DIM), *labels = normals(ROWS),
                    *first = normals(DIM * RNG_LANES);
        SgdStarts starts = {&link, CLONE(&memory, float, first, DIM *RNG_LANES), .clip = 0.02f};
        SgdRowPlan plans[ROWS];
        for (int i = 0; i < ROWS; i++)
            plans[i] = (SgdRowPlan){labels[i], 1e-3f, 1.0f / (float)(i + 1)};
        kernel->sgd_rows(&starts, &(Rows){rows, ROWS, DIM, DIM}, plans);
        for (int lane = 0; lane < RNG_LANES; lane++) {
            double theta[DIM], reached[DIM], x[DIM], loss = 0;
            for (int i = 0; i < DIM; i++) {
                theta[i] = first[i * RNG_LANES + lane];
                reached[i] = starts.iterates[i * RNG_LANES + lane];
            }
            normalise(theta, DIM);
            normalise(reached, DIM);
            for (int i = 0; i < ROWS; i++) {
                widen(x, rows + i * DIM, DIM);
                loss += square(link_at(&link, dot(x, theta, DIM), NULL) - labels[i]) / ROWS;
                plain_step(theta, x, labels[i], &link, 1e-3, 0.02);
            }
            assert_close(starts.loss[lane], loss, 1e-3 * loss);
            for (int i = 0; i < DIM; i++)
                assert_close(reached[i], theta[i], 1e-4);
        }
    }
}

TEST(the_reduced_chain_follows_its_formula) {
    enum { STEPS = 300, SIZE = STEPS * RNG_LANES };
    Link link;
    assert_ok(link_parse("hermite2", DIM, &link, &error));
    FOR_EACH_KERNEL
    {
        float *rests = normals(SIZE);
        for (int i = 0; i < SIZE; i++)
            rests[i] = 35 + 5 * rests[i];
        ReducedBlock block = {
            .normals = normals(2 * SIZE), .rests = rests, .label_noise = normals(SIZE)};
        for (int lane = 0; lane < RNG_LANES; lane++)
            block.overlap[lane] = 0.05 * lane;
        kernel->sgd_reduced(&(SgdRule){&link, &link, DIM, .on_sphere = true, .first_step = 1e-3f,
                                       .later_step = 1e-3f},
                            &block, 1, STEPS);
        for (int lane = 0; lane < RNG_LANES; lane++) {
            double m = 0.05 * lane, slope = 0;
            for (int at = lane; at < SIZE; at += RNG_LANES) {
                double a = block.normals[2 * at - lane],
                       b = block.normals[2 * at - lane + RNG_LANES], o = sqrt(1 - m * m),
                       r = sqrt(DIM / (a * a + b * b + rests[at]));
                double miss = link_at(&link, r * a, &slope) -
                              link_at(&link, r * (m * a + o * b), NULL) - block.label_noise[at],
                       c = 2e-3 * miss * slope;
                m = (m - c * o * r * b) / sqrt(1 + square(c * r) * (b * b + rests[at]));
            }
            assert_close(block.overlap[lane], m, 1e-5);
        }
    }
}

RUN_TESTS(CASE(the_reduced_chain_follows_its_formula), CASE(iterations_follow_the_paper),
          CASE(compensation_keeps_steps_below_rounding), CASE(given_rows_follow_the_paper))
