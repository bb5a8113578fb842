/* The SGD kernels against the algorithms as their papers write them, in double. */
#include "kernels/plain_rule.h"
#include "kernels/plain_sampler.h"

enum { DIM = 37, PADDED = 64 };

/* Adds one sample's share of a step to `move`. */
static void add_move(const SgdRule *rule, const double *theta, const double *x, double label,
                     double step, double *move) {
    const double a = dot(x, theta, DIM), r = sqrt(dot(x, x, DIM) - a * a);
    double c = step * plain_gradient(rule, a, r, label);
    if (rule->clip > 0) c = clamp(c, -rule->clip / r, rule->clip / r);
    for (int i = 0; i < DIM; i++)
        move[i] -= c * (x[i] - a * theta[i]) / (double)larger(1, rule->batch);
}

static void plain_sample(const SgdRule *rule, LaneRngs *rngs, int lane, double *x) {
    if (rule->along) plain_blocks(rngs, rule->draw, x, DIM);
    for (int i = 0; !rule->along && i < DIM; i += 2)
        plain_pair(rngs, lane, rule->draw, x + i);
    if (rule->on_sphere) rescale(x, sqrt(DIM / dot(x, x, DIM)), DIM);
}

static float *padded_samples(int turns, int width) {
    float *samples = normals((int64_t)turns * PADDED * width);
    for (int64_t t = 0; t < turns; t++)
        memset(samples + (t * PADDED + DIM) * width, 0, sizeof(float) * (PADDED - DIM) * width);
    return samples;
}

/* What a run has beside its rule. */
typedef struct {
    bool is_given, has_schedule;
    double side; /* the sign of the start's overlap */
} Extras;

/* Follows the block's last trial, and returns the largest gap in a coordinate of theta. */
static double gap_with(const Kernels *kernel, SgdRule rule, int steps, Extras extras) {
    const int width = rule.along ? 1 : kernel->lanes, lane = width - 1,
              batch = (int)larger(1, rule.batch), turns = steps * batch + 1;
    SgdBlock block = {NEW(&memory, float, PADDED *width),
                      NEW(&memory, float, PADDED *width),
                      NEW(&memory, float, PADDED *width),
                      NEW(&memory, float, PADDED *width),
                      lanes_open((RngKey){5, PURPOSE_INPUTS, 0}),
                      .radii = normals(turns * width),
                      .label_noise = normals(turns * width),
                      .given = extras.is_given ? padded_samples(turns, width) : NULL};
    float *factors = NEW(&memory, float, turns);
    double theta[DIM], truth[DIM], reached[DIM], x[PADDED];
    widen(truth, normals(DIM), DIM);
    widen(theta, normals(DIM), DIM);
    add_scaled(theta, 0.45 * extras.side, truth, DIM);
    normalise(truth, DIM);
    normalise(theta, DIM);
    for (int i = 0; i < DIM * width; i++) {
        block.truth[i] = (float)truth[i / width];
        block.iterate[i] = (float)theta[i / width];
    }
    for (int i = 0; i < RNG_LANES; i++)
        block.keep[i] = rule.compensated ? 0 : 1;
    for (int t = 0; t < turns; t++)
        factors[t] = extras.has_schedule ? 2 / (1 + 0.02f * (float)t) : 1;
    LaneRngs rngs = block.rngs;
    kernel->sgd_full(&rule, &block, 1, &(Turns){turns, 0, extras.has_schedule ? factors : NULL});

    int before_weak = 0;
    for (int step = 0; step <= steps; step++) {
        const double overlap = dot(theta, truth, DIM);
        before_weak += before_weak == step && (rule.is_signed ? overlap : fabs(overlap)) < 0.5;
        double move[DIM] = {0};
        for (int t = step * batch; step < steps && t < (step + 1) * batch; t++) {
            plain_sample(&rule, &rngs, lane, x);
            for (int i = 0; block.given && i < DIM; i++)
                x[i] = block.given[(t * PADDED + i) * width + lane];
            rescale(x, block.radii[t * width + lane], DIM);
            add_move(&rule, theta, x,
                     link_at(rule.teacher, dot(x, truth, DIM), NULL) +
                         block.label_noise[t * width + lane],
                     factors[t] * (before_weak > step ? rule.first_step : rule.later_step), move);
        }
        add_scaled(theta, 1, move, DIM);
        normalise(theta, DIM);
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

static double gap_after(const Kernels *kernel, SgdRule rule, int steps) {
    return gap_with(kernel, rule, steps, (Extras){.side = 1});
}

TEST(iterations_follow_the_paper) {
    Link teacher, student;
    assert_ok(link_parse("hermite:0,1,0.2,0.02", DIM, &teacher, &error));
    assert_ok(link_parse("tanh(t) + t/(2 + cos(t)) - t^2/20", DIM, &student, &error));
    FOR_EACH_KERNEL
    for (int variant = 0; variant < 32; variant++) {
        SgdRule rule = {&teacher,
                        &student,
                        DIM,
                        (Draw)(variant % 4),
                        variant % 3 == 0,
                        variant & 4,
                        variant & 8,
                        1e-3f,
                        3e-4f,
                        .clip = variant & 16 ? 0.01f : 0};
        assert_close(gap_after(kernel, rule, 200), 0, 1e-4);
    }
}

TEST(every_rule_follows_its_paper) {
    const Link teacher = link_of("hermite:0,1,0.2"), student = link_of("tanh(t) + t^2/20"),
               transform = link_of("tanh(2*t)");
    FOR_EACH_KERNEL
    for (int variant = 0; variant < 3 * RULE_VARIANTS; variant++) {
        const int general = variant / RULE_VARIANTS;
        const SgdRule rule = {&teacher,
                              &student,
                              DIM,
                              DRAW_NORMAL,
                              .compensated = general > 0,
                              .along = variant % 3 == 0,
                              .first_step = 2e-3f,
                              .later_step = 1e-3f,
                              .batch = general > 0 ? 1 + variant % 5 : 1};
        const Extras extras = {general == 2, variant % 7 < 3, variant % 5 < 2 ? -1.5 : 1};
        assert_close(gap_with(kernel, varied(rule, variant, &transform), 60, extras), 0, 1e-4);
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
                double move[DIM] = {0};
                add_move(&(SgdRule){.student = &link, .clip = 0.02f}, theta, x, labels[i], 1e-3,
                         move);
                add_scaled(theta, 1, move, DIM);
                normalise(theta, DIM);
            }
            assert_close(starts.loss[lane], loss, 1e-3 * loss);
            for (int i = 0; i < DIM; i++)
                assert_close(reached[i], theta[i], 1e-4);
        }
    }
}

TEST(the_reduced_chain_follows_its_formula) {
    enum { STEPS = 100, SIZE = STEPS * RNG_LANES };
    const Link link = link_of("t/2 + cos(t)"), transform = link_of("tanh(2*t)");
    FOR_EACH_KERNEL
    for (int variant = 0; variant < RULE_VARIANTS; variant++) {
        float *rests = normals(SIZE);
        for (int i = 0; i < SIZE; i++)
            rests[i] = 35 + 5 * rests[i];
        ReducedBlock block = {
            .normals = normals(2 * SIZE), .rests = rests, .label_noise = normals(SIZE)};
        for (int lane = 0; lane < RNG_LANES; lane++)
            block.overlap[lane] = 0.05 * lane;
        const SgdRule rule = varied((SgdRule){&link, &link, DIM, .on_sphere = true,
                                              .first_step = 1e-3f, .later_step = 1e-3f},
                                    variant, &transform);
        kernel->sgd_reduced(&rule, &block, 1, &(Turns){.count = STEPS});
        for (int lane = 0; lane < RNG_LANES; lane++) {
            double m = 0.05 * lane;
            for (int at = lane; at < SIZE; at += RNG_LANES) {
                const double a = block.normals[2 * at - lane],
                             b = block.normals[2 * at - lane + RNG_LANES], o = sqrt(1 - m * m),
                             radius = sqrt(DIM / (a * a + b * b + rests[at])),
                             r = radius * sqrt(b * b + rests[at]),
                             label = link_at(&link, radius * (m * a + o * b), NULL) +
                                     block.label_noise[at],
                             c = 1e-3 * plain_gradient(&rule, radius * a, r, label);
                m = (m - c * o * radius * b) / hypot(1, c * r);
            }
            assert_close(block.overlap[lane], m, 1e-5);
        }
    }
}

RUN_TESTS(CASE(the_reduced_chain_follows_its_formula), CASE(iterations_follow_the_paper),
          CASE(every_rule_follows_its_paper), CASE(compensation_keeps_steps_below_rounding),
          CASE(given_rows_follow_the_paper))
