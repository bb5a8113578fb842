#include "sgd/learner.h"

#include "base/matrix.h"
#include "base/numbers.h"

enum { QUEUE_ROWS = 64 };

/* One rare large sample must not throw a start out of its basin. */
static const float longest_step = 0.1f;

/* At x times the critical step, the rate of convergence goes as x (1 - x), and the error that label
 * noise leaves as x / (1 - x). An eighth has 44% of the best rate, with a seventh of its error. */
static const double critical_step_share = 0.125;

/* The loss that ranks the starts is a moving average, so that it forgets a basin that a start has
 * left. Its window is a quarter of the samples so far, up to a limit that grows with the dimension,
 * as the time to cross a basin does. */
static double loss_window(double seen, double dim) {
    const double least_limit = 500, limit_per_dim = 50;
    return fmin(1 + seen / 4, least_limit + limit_per_dim * dim);
}

planted_status learner_begin(Learner *learner, const char *link, int64_t dim, double step,
                             uint64_t seed, Arena *arena, planted_error *error) {
    *learner = (Learner){.dim = dim, .step = step, .scales_step = isnan(step)};
    TRY(link_parse(link, dim, &learner->link, error));
    if (learner->scales_step) {
        const LinkProfile profile = profile_link(&(Labels){.link = &learner->link}, NULL,
                                                 &(Law){.kind = LAW_GAUSSIAN, .dim = dim});
        TRY(profile_check(&profile, error));
        learner->step = profile.critical_step * critical_step_share;
    }
    learner->starts =
        (SgdStarts){&learner->link, NEW(arena, float, dim *RNG_LANES), .clip = longest_step};
    learner->rows = NEW(arena, float, QUEUE_ROWS *dim);
    learner->plans = NEW(arena, SgdRowPlan, QUEUE_ROWS);
    TRY(arena_check(arena, error));
    Rng rng = rng_open((RngKey){seed, PURPOSE_START, 0});
    for (int64_t i = 0; i < dim * RNG_LANES; i += 2) {
        learner->starts.iterates[i] = (float)rng_normal(&rng);
        learner->starts.iterates[i + 1] = -learner->starts.iterates[i];
    }
    return PLANTED_OK;
}

void learner_take(Learner *learner, const planted_matrix *inputs, int64_t row, double label,
                  double decay) {
    const double dim = (double)learner->dim, seen = (double)++learner->seen;
    float *x = learner->rows + learner->waiting * learner->dim;
    matrix_read_row_f32(inputs, row, x);
    double step = learner->step * decay;
    if (learner->scales_step) {
        learner->power += (kernels()->dot(x, x, learner->dim) / dim - learner->power) / seen;
        step /= fmax(learner->power, 1e-30);
    }

    learner->plans[learner->waiting++] =
        (SgdRowPlan){(float)label, (float)step, (float)(1 / loss_window(seen, dim))};
    if (learner->waiting == QUEUE_ROWS) learner_flush(learner);
}

void learner_flush(Learner *learner) {
    kernels()->sgd_rows(&learner->starts,
                        &(Rows){learner->rows, learner->waiting, learner->dim, learner->dim},
                        learner->plans);
    learner->waiting = 0;
}

void learner_direction(const Learner *learner, int start, double *direction) {
    for (int64_t i = 0; i < learner->dim; i++)
        direction[i] = learner->starts.iterates[i * RNG_LANES + start];
    normalise(direction, learner->dim);
}
