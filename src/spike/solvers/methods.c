#include "spike/solvers/methods.h"

#define AS_ROW(...) {__VA_ARGS__},
const Method spike_methods[] = {METHOD_ROWS(AS_ROW)};
_Static_assert(sizeof((Method[]){METHOD_ROWS(AS_ROW)}) == sizeof spike_methods,
               "every method needs a row");

const Method *method_row(SpikeMethod method) {
    const Method *row = spike_methods;
    while (row->method != method)
        row++;
    return row;
}

Need need_met_by(const planted_prior *prior) {
    if (!prior) return NEEDS_NOTHING;
    if (prior->kind == PRIOR_MIXTURE) return NEEDS_PRIOR;
    return prior->homogeneous ? NEEDS_HOMOGENEOUS : NEEDS_GENERATOR;
}
