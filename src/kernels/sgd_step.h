/* The part of a spherical SGD step that does not depend on the dimension. */
#ifndef PLANTED_KERNELS_SGD_STEP_H
#define PLANTED_KERNELS_SGD_STEP_H

#include "kernels/kernels.h"
#include "kernels/link_lanes.h"

/* The step is theta <- theta - c (x - a theta), where a = x . theta. This shortens c so that the
 * step is no longer than `clip`. */
INLINE Floats clipped(Floats c, Floats a, Floats sample_energy, float clip) {
    Floats limit = clip / root(maximum(sample_energy - a * a, splat(1e-30f)));
    return minimum(limit, maximum(-limit, c));
}

INLINE Floats residual(const SgdRule *rule, Floats fit, Floats label) {
    return rule->correlates ? -label : fit - label;
}

/* Half the derivative of the smoothed loss. With r the length of the sample's tangent part, moving
 * theta towards the sample raises a and lowers r. */
static inline Floats smoothed_gradient(const SgdRule *rule, Floats a, Floats label,
                                       Floats tangent_energy) {
    const Smoothing *smoothing = rule->smoothing;
    const Floats r = root(maximum(tangent_energy, splat(1e-30f))), tilt = a / r;
    Floats sum = {0};
    for (int i = 0; i < smoothing->count; i++) {
        const float offset = (float)smoothing->offsets[i];
        const Dual fit =
            link_lanes(rule->student, (a + offset * r) * (float)smoothing->shrink, true);
        sum += (float)smoothing->weights[i] * fit.slope * (1.0f - offset * tilt) *
               residual(rule, fit.value, label);
    }
    return sum;
}

/* `scale` times the loss's derivative g. */
INLINE Floats gradient(const SgdRule *rule, Floats scale, Floats a, Floats label,
                       Floats tangent_energy) {
    if (rule->smoothing) return 2.0f * scale * smoothed_gradient(rule, a, label, tangent_energy);
    const Dual fit = link_lanes(rule->student, a, true);
    return 2.0f * scale * fit.slope * residual(rule, fit.value, label);
}

INLINE Floats transformed(const SgdRule *rule, Floats label) {
    return rule->transform ? link_lanes(rule->transform, label, false).value : label;
}

/* The index at which the gradient is taken. */
INLINE Floats looked_ahead(const SgdRule *rule, Floats a, Floats label, Floats tangent_energy) {
    if (rule->look_ahead == 0) return a;
    return a - gradient(rule, rule->look_ahead * tangent_energy, a, label, tangent_energy);
}

/* The step of this turn, for lanes that are or are not past weak recovery. */
INLINE Floats step_at(const SgdRule *rule, const Turns *turns, int turn, Ints weak) {
    const Floats step = choose(weak, splat(rule->later_step), splat(rule->first_step));
    return turns->factors ? step * turns->factors[turn] : step;
}

/* The c of one sample, before its batch is averaged. */
INLINE Floats bounded(const SgdRule *rule, Floats c, Floats a, Floats sample_energy) {
    if (rule->clip > 0) c = clipped(c, a, sample_energy, rule->clip);
    /* Beyond this size a step already points wholly along the tangent, and its square overflows. */
    const Floats largest = splat(1e9f);
    return minimum(largest, maximum(-largest, c));
}

INLINE int64_t next_member(const SgdRule *rule, int64_t member) {
    return member + 1 < rule->batch ? member + 1 : 0;
}

INLINE void restart_counts(HittingTimes *hits) {
    memset(hits->before_weak, 0, sizeof hits->before_weak);
    memset(hits->before_strong, 0, sizeof hits->before_strong);
}

/* Marks the lanes that have reached `threshold`, and counts this iteration for the others. */
INLINE Ints track(Floats overlap, float threshold, int32_t *reached, int32_t *before) {
    Ints now = load_ints(reached) | (overlap >= threshold);
    store_ints(reached, now);
    store_ints(before, load_ints(before) + 1 + now);
    return now;
}

/* Returns the lanes past weak recovery. */
INLINE Ints track_recovery(const SgdRule *rule, HittingTimes *hits, int lane, Floats overlap) {
    if (!rule->is_signed) overlap = magnitude(overlap);
    track(overlap, STRONG_OVERLAP, hits->strong + lane, hits->before_strong + lane);
    return track(overlap, WEAK_OVERLAP, hits->weak + lane, hits->before_weak + lane);
}

#endif
