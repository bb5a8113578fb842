/* The part of a spherical SGD step that does not depend on the dimension. */
#ifndef PLANTED_KERNELS_SGD_STEP_H
#define PLANTED_KERNELS_SGD_STEP_H

#include "kernels/functions.h"
#include "kernels/kernels.h"

typedef struct {
    Floats value, slope;
} Dual;

/* Clenshaw's recurrence, differentiated. */
INLINE Dual series_at(const LinkProgram *link, Floats t) {
    Dual near = {splat((float)link->series[link->degree].coefficient), {0}}, far = {{0}, {0}};
    for (int j = link->degree - 1; j >= 0; j--) {
        float rise = (float)link->series[j].rise, fall = (float)link->series[j + 1].fall;
        Dual next = {((float)link->series[j].coefficient - fall * far.value) +
                         (rise * t) * near.value,
                     (rise * near.value - fall * far.slope) + (rise * t) * near.slope};
        far = near;
        near = next;
    }
    return near;
}

INLINE Dual combine(LinkOperation operation, Dual a, Dual b) {
    if (operation == LINK_ADD) return (Dual){a.value + b.value, a.slope + b.slope};
    if (operation == LINK_SUBTRACT) return (Dual){a.value - b.value, a.slope - b.slope};
    if (operation == LINK_MULTIPLY)
        return (Dual){a.value * b.value, a.slope * b.value + a.value * b.slope};
    Floats ratio = a.value / b.value;
    return (Dual){ratio, (a.slope - ratio * b.slope) / b.value};
}

static Dual interpret(const LinkProgram *link, Floats t, bool with_slope) {
    Dual stack[LINK_DEPTH_MAX], top = {{0}, {0}};
    int depth = 0;
    for (const LinkStep *step = link->steps; step < link->steps + link->step_count; step++) {
        if (step->operation <= LINK_SERIES) stack[depth++] = top;
        if (step->operation == LINK_INPUT)
            top = (Dual){t, splat(1)};
        else if (step->operation == LINK_CONSTANT)
            top = (Dual){splat((float)step->constant), {0}};
        else if (step->operation == LINK_SERIES)
            top = series_at(link, t);
        else if (step->operation == LINK_APPLY) {
            Function function = {step->function, (float)step->constant, 0};
            Floats value = function_value(function, top.value);
            if (with_slope) top.slope *= function_slope(function, top.value, value);
            top.value = value;
        } else if (depth > 0)
            top = combine(step->operation, stack[--depth], top);
    }
    return top;
}

INLINE Dual link_lanes(const LinkProgram *link, Floats t, bool with_slope) {
    bool is_series = link->step_count == 1 && link->steps[0].operation == LINK_SERIES;
    return is_series ? series_at(link, t) : interpret(link, t, with_slope);
}

/* The step is theta <- theta - c (x - a theta), where a = x . theta. This shortens c so that the
 * step is no longer than `clip`. */
INLINE Floats clipped(Floats c, Floats a, Floats sample_energy, float clip) {
    Floats limit = clip / root(maximum(sample_energy - a * a, splat(1e-30f)));
    return minimum(limit, maximum(-limit, c));
}

/* That c, for lanes that are or are not past weak recovery. */
INLINE Floats step_size(const SgdRule *rule, Ints weak, Floats a, Floats label,
                        Floats sample_energy) {
    Floats step = choose(weak, splat(rule->later_step), splat(rule->first_step));
    Dual student = link_lanes(rule->student, a, true);
    Floats c = 2.0f * step * student.slope * (student.value - label);
    if (rule->clip > 0) c = clipped(c, a, sample_energy, rule->clip);
    /* Beyond this size a step already points wholly along the tangent, and its square overflows. */
    const Floats largest = splat(1e9f);
    return minimum(largest, maximum(-largest, c));
}

INLINE void restart_counts(HittingTimes *hits) {
    memset(hits->before_weak, 0, sizeof hits->before_weak);
    memset(hits->before_strong, 0, sizeof hits->before_strong);
}

/* Marks the lanes that have reached `threshold`, and counts this iteration for the others. */
INLINE Ints track(Floats overlap, float threshold, int32_t *reached, int32_t *before) {
    Ints now = load_ints(reached) | (magnitude(overlap) >= threshold);
    store_ints(reached, now);
    store_ints(before, load_ints(before) + 1 + now);
    return now;
}

/* Returns the lanes past weak recovery. */
INLINE Ints track_recovery(HittingTimes *hits, int lane, Floats overlap) {
    track(overlap, STRONG_OVERLAP, hits->strong + lane, hits->before_strong + lane);
    return track(overlap, WEAK_OVERLAP, hits->weak + lane, hits->before_weak + lane);
}

#endif
