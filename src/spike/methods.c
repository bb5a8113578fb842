#include "spike/methods.h"

const Method spike_methods[] = {
    [METHOD_AUTO] = {solve_and_judge, NEEDS_NOTHING},
    [METHOD_AMP] = {solve_amp, NEEDS_PRIOR},
    [METHOD_MAP] = {solve_map, NEEDS_GENERATOR},
    [METHOD_MM] = {solve_mm, NEEDS_HOMOGENEOUS},
    [METHOD_LBFGS] = {solve_lbfgs, NEEDS_GENERATOR},
    [METHOD_DESCENT] = {solve_descent, NEEDS_GENERATOR},
    [METHOD_PCA] = {solve_pca, NEEDS_NOTHING},
    [METHOD_LAMP] = {solve_lamp, NEEDS_PRIOR},
    [METHOD_POWER] = {solve_power, NEEDS_GENERATOR},
    [METHOD_NONNEG] = {solve_nonneg, NEEDS_NOTHING},
    [METHOD_SPARSE] = {solve_sparse, NEEDS_NOTHING},
    [METHOD_MEAN] = {solve_mean, NEEDS_PRIOR},
};
_Static_assert(COUNT_OF(spike_methods) == COUNT_OF(CHOICES(SPIKE_METHODS)) - 1,
               "every method needs a row");

Need need_met_by(const planted_prior *prior) {
    if (!prior) return NEEDS_NOTHING;
    if (prior->kind == PRIOR_MIXTURE) return NEEDS_PRIOR;
    return prior->homogeneous ? NEEDS_HOMOGENEOUS : NEEDS_GENERATOR;
}
