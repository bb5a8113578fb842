#include "optim/langevin.h"

#include "base/numbers.h"

/* The rate at which such chains mix fastest (Roberts and Rosenthal). */
static const double best_acceptance = 0.57;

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
                  .forward_costs = NEW(arena, double, count),
                  .rng = rng_open(key)};
    TRY(arena_check(arena, error));
    for (int64_t i = 0; i < count; i++)
        c->steps[i] = 0.3;
    return PLANTED_OK;
}

planted_status chains_restart(Chains *c, Objective objective, void *context) {
    for (int64_t i = 0; i < c->count; i++)
        c->accepted[i] = true;
    return objective(context, c->points, c->count, c->values, c->gradients);
}

planted_status chains_step(Chains *c, Objective objective, void *context) {
    for (int64_t i = 0; i < c->count; i++) {
        c->forward_costs[i] = 0;
        for (int64_t j = 0, at = i * c->dim; j < c->dim; j++, at++) {
            double variance = c->steps[i] * c->spreads[j], kick = rng_normal(&c->rng);
            c->proposals[at] =
                (float)(c->points[at] - variance / 2 * c->gradients[at] + sqrt(variance) * kick);
            c->forward_costs[i] += square(kick) / 2;
        }
    }
    TRY(objective(context, c->proposals, c->count, c->proposal_values, c->proposal_gradients));
    for (int64_t i = 0; i < c->count; i++) {
        double log_ratio = c->values[i] - c->proposal_values[i] + c->forward_costs[i];
        for (int64_t j = 0, at = i * c->dim; j < c->dim; j++, at++) {
            double variance = c->steps[i] * c->spreads[j];
            log_ratio -= square(c->points[at] - c->proposals[at] +
                                variance / 2 * c->proposal_gradients[at]) /
                         (2 * variance);
        }
        double chance = isnan(log_ratio) ? 0 : exp(fmin(log_ratio, 0));
        c->steps[i] *= exp(0.2 * (chance - best_acceptance));
        c->accepted[i] = rng_uniform(&c->rng) < chance;
        if (!c->accepted[i]) continue;
        c->values[i] = c->proposal_values[i];
        COPY(c->points + i * c->dim, c->proposals + i * c->dim, c->dim);
        COPY(c->gradients + i * c->dim, c->proposal_gradients + i * c->dim, c->dim);
    }
    return PLANTED_OK;
}
