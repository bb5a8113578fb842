/* A link's value and slope, on a vector. */
#ifndef PLANTED_KERNELS_LINK_LANES_H
#define PLANTED_KERNELS_LINK_LANES_H

#include "kernels/functions.h"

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

INLINE Dual interpret(const LinkProgram *link, const Floats *inputs, bool with_slope) {
    Dual stack[LINK_DEPTH_MAX], top = {{0}, {0}};
    int depth = 0;
    for (const LinkStep *step = link->steps; step < link->steps + link->step_count; step++) {
        if (step->operation == LINK_SCALE) {
            top = (Dual){top.value * (float)step->constant, top.slope * (float)step->constant};
            continue;
        }
        if (step->operation <= LINK_SERIES) stack[depth++] = top;
        if (step->operation == LINK_INPUT)
            top = (Dual){inputs[(int)step->constant], splat(1)};
        else if (step->operation == LINK_CONSTANT)
            top = (Dual){splat((float)step->constant), {0}};
        else if (step->operation == LINK_SERIES)
            top = series_at(link, inputs[0]);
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

/* One copy, which keeps small the loops that call it in several places. */
static __attribute__((noinline, unused)) Dual interpret_apart(const LinkProgram *link, Floats t,
                                                              bool with_slope) {
    return interpret(link, &t, with_slope);
}

INLINE Dual link_lanes(const LinkProgram *link, Floats t, bool with_slope) {
    bool is_series = link->step_count == 1 && link->steps[0].operation == LINK_SERIES;
    return is_series ? series_at(link, t) : interpret_apart(link, t, with_slope);
}

#endif
