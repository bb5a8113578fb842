#include "optim/langevin.h"

#include "base/numbers.h"

/* The rate at which such chains mix fastest (Roberts and Rosenthal). */
static const double best_acceptance = 0.57;

/* Each step changes the log of the step size by this gain times the error in acceptance. A step
 * size that is ten times too large is then corrected in about 20 steps, so its first value matters
 * little. */
static const double adaptation_gain = 0.2, first_step = 0.3;

planted_status chains_create(Chains *c, int64_t count, int64_t dim, RngKey key, Arena *arena,
                             planted_error *error) {
    *c = (Chains){count,
                  dim,
                  NEW(arena, float, count *dim),
                  NEW(arena, double, dim),
                  NEW(arena, bool, count),
                  .gradients = NEW(arena, float, count *dim),
                  .proposals = NEW(arena, float, count *dim),
                  .proposal_gradients = NEW(arena, float, count *dim),
                  .values = NEW(arena, double, count),
                  .proposal_values = NEW(arena, double, count),
                  .steps = NEW(arena, double, count),
                  .proposal_energies = NEW(arena, double, count),
                  .rng = rng_open(key)};
    TRY(arena_check(arena, error));
    for (int64_t i = 0; i < count; i++)
        c->steps[i] = first_step;
    return PLANTED_OK;
}

planted_status chains_restart(Chains *c, Objective objective, void *context) {
    for (int64_t i = 0; i < c->count; i++)
        c->accepted[i] = true;
    return objective(context, c->points, c->count, c->values, c->gradients);
}

planted_status chains_step(Chains *c, Objective objective, void *context) {
    for (int64_t i = 0; i < c->count; i++) {
        c->proposal_energies[i] = 0;
        for (int64_t j = 0, at = i * c->dim; j < c->dim; j++, at++) {
            double variance = c->steps[i] * c->preconditioner[j], noise = rng_normal(&c->rng);
            c->proposals[at] =
                (float)(c->points[at] - variance / 2 * c->gradients[at] + sqrt(variance) * noise);
            c->proposal_energies[i] += square(noise) / 2;
        }
    }
    TRY(objective(context, c->proposals, c->count, c->proposal_values, c->proposal_gradients));
    for (int64_t i = 0; i < c->count; i++) {
        double log_ratio = c->values[i] - c->proposal_values[i] + c->proposal_energies[i];
        for (int64_t j = 0, at = i * c->dim; j < c->dim; j++, at++) {
            double variance = c->steps[i] * c->preconditioner[j];
            log_ratio -= square(c->points[at] - c->proposals[at] +
                                variance / 2 * c->proposal_gradients[at]) /
                         (2 * variance);
        }
        double acceptance = isnan(log_ratio) ? 0 : exp(fmin(log_ratio, 0));
        c->steps[i] *= exp(adaptation_gain * (acceptance - best_acceptance));
        c->accepted[i] = rng_uniform(&c->rng) < acceptance;
        if (!c->accepted[i]) continue;
        c->values[i] = c->proposal_values[i];
        COPY(c->points + i * c->dim, c->proposals + i * c->dim, c->dim);
        COPY(c->gradients + i * c->dim, c->proposal_gradients + i * c->dim, c->dim);
    }
    return PLANTED_OK;
}
