/* The two-layer kernels against plain SGD on whole weight vectors, in double. */
#include "kernels/plain_rule.h"
#include "kernels/plain_sampler.h"

enum { INDICES = 2, UNITS = 3, DIM = 73, REST = 72, STEPS = 40, LANE = RNG_LANES - 2 };

static Link teacher, activation;

static TwoLayerRule make_rule(void) {
    int indices = 0;
    assert_ok(teacher_parse("z1 + tanh(z1*z2)", &teacher, &indices, &error));
    assert_int_equal(indices, INDICES);
    activation = link_of("softplus");
    return (TwoLayerRule){&teacher, &activation, INDICES, UNITS, DIM, 4e-3f, 0.01f, 0.3f};
}

/* The teacher's directions are the first axes. */
typedef struct {
    double outputs[UNITS], weights[UNITS][DIM];
} Plain;

static double rest_product(const Plain *plain, int i, int j) {
    return dot(plain->weights[i] + INDICES, plain->weights[j] + INDICES, DIM - INDICES);
}

static Plain start_both(TwoLayerBlock *block) {
    Plain plain = {{1, -0.5, 0.7}, {{0}}};
    for (int j = 0; j < UNITS; j++) {
        widen(plain.weights[j], normals(DIM), DIM);
        rescale(plain.weights[j], 0.125, DIM);
        block->outputs[j].value[LANE] = (float)plain.outputs[j];
        for (int r = 0; r < INDICES; r++)
            block->overlaps[j][r].value[LANE] = (float)plain.weights[j][r];
        for (int i = 0; i <= j; i++)
            block->gram[j][i].value[LANE] = (float)rest_product(&plain, i, j);
    }
    return plain;
}

static void plain_step(const TwoLayerRule *rule, const double *x, double noise, Plain *plain) {
    double fits[UNITS] = {0}, slopes[UNITS] = {0},
           miss = -x[0] - tanh(x[0] * x[1]) - rule->label_noise * noise;
    for (int j = 0; j < UNITS; j++) {
        fits[j] = link_at(&activation, dot(plain->weights[j], x, DIM), slopes + j);
        miss += plain->outputs[j] * fits[j];
    }
    for (int j = 0; j < UNITS; j++) {
        add_scaled(plain->weights[j], -rule->step * 2 * miss * plain->outputs[j] * slopes[j], x,
                   DIM);
        plain->outputs[j] -= rule->output_step * 2 * miss * fits[j];
    }
}

static void check_outputs_and_overlaps(const TwoLayerBlock *block, const Plain *plain) {
    for (int j = 0; j < UNITS; j++) {
        assert_close(block->outputs[j].value[LANE], plain->outputs[j], 2e-5);
        for (int r = 0; r < INDICES; r++)
            assert_close(block->overlaps[j][r].value[LANE], plain->weights[j][r], 2e-5);
    }
}

TEST(the_full_engine_is_plain_sgd) {
    enum { ROWS = INDICES + 1 };
    const TwoLayerRule rule = make_rule();
    FOR_EACH_KERNEL
    {
        TwoLayerBlock block = {.normals = normals(STEPS * ROWS * RNG_LANES),
                               .rests = NEW(&memory, float, UNITS *REST *RNG_LANES),
                               .sample = NEW(&memory, float, REST *RNG_LANES),
                               .fresh = NEW(&memory, float, TWO_LAYER_PIECE *RNG_LANES),
                               .rngs = lanes_open((RngKey){5, PURPOSE_INPUTS, 0})};
        Plain plain = start_both(&block);
        for (int j = 0; j < UNITS; j++)
            for (int i = INDICES; i < DIM; i++)
                block.rests[(j * REST + i - INDICES) * RNG_LANES + LANE] =
                    (float)plain.weights[j][i];
        LaneRngs rngs = block.rngs;
        kernel->two_layer_full(&rule, &block, STEPS);
        for (int64_t t = 0; t < STEPS; t++) {
            const float *given = block.normals + t * ROWS * RNG_LANES + LANE;
            double x[DIM] = {given[0], given[RNG_LANES]}, drawn[REST * RNG_LANES] = {0};
            plain_blocks(&rngs, DRAW_NORMAL, drawn, COUNT_OF(drawn));
            for (int i = INDICES; i < DIM; i++)
                x[i] = drawn[(i - INDICES) * RNG_LANES + LANE];
            plain_step(&rule, x, given[INDICES * RNG_LANES], &plain);
        }
        check_outputs_and_overlaps(&block, &plain);
    }
}

/* The sample with these coordinates along Gram and Schmidt's basis of the rests, and with `energy`
 * along a further direction. */
static void sample_in_basis(const Plain *plain, const float *coordinates, double energy,
                            double *x) {
    double basis[UNITS + 1][DIM - INDICES] = {{0}};
    widen(basis[UNITS], normals(DIM - INDICES), DIM - INDICES);
    for (int64_t j = 0; j <= UNITS; j++) {
        if (j < UNITS) COPY(basis[j], plain->weights[j] + INDICES, DIM - INDICES);
        for (int i = 0; i < j; i++)
            add_scaled(basis[j], -dot(basis[j], basis[i], DIM - INDICES), basis[i], DIM - INDICES);
        normalise(basis[j], DIM - INDICES);
        add_scaled(x + INDICES, j < UNITS ? coordinates[j * RNG_LANES] : sqrt(energy), basis[j],
                   DIM - INDICES);
    }
}

TEST(the_reduced_engine_is_plain_sgd) {
    enum { ROWS = INDICES + UNITS + 1 };
    const TwoLayerRule rule = make_rule();
    FOR_EACH_KERNEL
    {
        float *energies = normals(STEPS * RNG_LANES);
        for (int i = 0; i < STEPS * RNG_LANES; i++)
            energies[i] = 68 + 11 * energies[i];
        TwoLayerBlock block = {.normals = normals(STEPS * ROWS * RNG_LANES), .energies = energies};
        Plain plain = start_both(&block);
        kernel->two_layer_reduced(&rule, &block, 1, STEPS);
        for (int64_t t = 0; t < STEPS; t++) {
            const float *given = block.normals + t * ROWS * RNG_LANES + LANE;
            double x[DIM] = {given[0], given[RNG_LANES]};
            sample_in_basis(&plain, given + INDICES * RNG_LANES, energies[t * RNG_LANES + LANE], x);
            plain_step(&rule, x, given[(ROWS - 1) * RNG_LANES], &plain);
        }
        check_outputs_and_overlaps(&block, &plain);
        for (int j = 0; j < UNITS; j++)
            for (int i = 0; i <= j; i++)
                assert_close(block.gram[j][i].value[LANE], rest_product(&plain, i, j), 2e-5);
    }
}

TEST(the_means_are_weighted_sums) {
    enum { POINTS = 64, NORMALS = INDICES + UNITS };
    const TwoLayerRule rule = make_rule();
    const TwoLayerPoints points = {POINTS, normals(NORMALS * POINTS), normals(POINTS),
                                   normals(POINTS)};
    TwoLayerStudent student = {{1, -0.5f, 0.7f}, {{0}}};
    for (int j = 0; j < UNITS; j++)
        COPY(student.loadings[j], normals(NORMALS), NORMALS);
    TwoLayerMeans plain = {0}, found = {0};
    for (int i = 0; i < POINTS; i++) {
        double fits[UNITS] = {0}, slopes[UNITS] = {0}, miss = -points.labels[i];
        for (int j = 0; j < UNITS; j++) {
            double input = 0;
            for (int r = 0; r < NORMALS; r++)
                input += student.loadings[j][r] * points.normals[r * POINTS + i];
            fits[j] = link_at(&activation, input, slopes + j);
            slopes[j] *= 2 * student.outputs[j];
            miss += student.outputs[j] * fits[j];
        }
        plain.risk += points.weights[i] * square(miss);
        plain.output += points.weights[i] * 2 * miss * fits[0];
        for (int r = 0; r < NORMALS; r++)
            plain.normals[r] +=
                points.weights[i] * miss * slopes[0] * points.normals[r * POINTS + i];
        for (int j = 0; j < UNITS; j++)
            plain.noise[j] += points.weights[i] * slopes[0] * slopes[j] *
                              (square(miss) + square(rule.label_noise));
    }
    FOR_EACH_KERNEL
    {
        kernel->two_layer_means(&rule, &student, &points, false, &found);
        assert_close(found.risk, plain.risk, 1e-3);
        assert_close(found.output, plain.output, 1e-3);
        for (int r = 0; r < NORMALS; r++)
            assert_close(found.normals[r], plain.normals[r], 1e-3);
        for (int j = 0; j < UNITS; j++)
            assert_close(found.noise[j], plain.noise[j], 1e-3);
    }
}

RUN_TESTS(CASE(the_full_engine_is_plain_sgd), CASE(the_reduced_engine_is_plain_sgd),
          CASE(the_means_are_weighted_sums))
