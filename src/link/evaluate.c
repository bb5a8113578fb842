/* Links in double precision, one point at a time. */
#include "link/link.h"

#include <math.h>

typedef struct {
    double value, slope;
} Dual;

static Dual series_at(const Link *link, double t) {
    Dual sum = {0, 0}, term = {1, 0}, before = {0, 0};
    for (const SeriesTerm *j = link->series; j <= link->series + link->degree; j++) {
        sum.value += j->coefficient * term.value;
        sum.slope += j->coefficient * term.slope;
        Dual next = {j->rise * t * term.value - j->fall * before.value,
                     j->rise * (term.value + t * term.slope) - j->fall * before.slope};
        before = term;
        term = next;
    }
    return sum;
}

static Dual hermite_at(int degree, double x) {
    double last = 1, before = 0;
    for (int k = 1; k <= degree; k++) {
        const double next = (x * last - sqrt(k - 1) * before) / sqrt(k);
        before = last;
        last = next;
    }
    return (Dual){last, sqrt(degree) * before};
}

static inline __attribute__((always_inline)) Dual function_at(FunctionKind function,
                                                              double parameter, double x) {
    switch (function) {
    case FUNCTION_RELU: return (Dual){x < 0 ? 0 : x, x > 0};
    case FUNCTION_ABS: return (Dual){fabs(x), copysign(1, x)};
    case FUNCTION_SIGN: return (Dual){fabs(x) > 0 ? copysign(1, x) : x, 0};
    case FUNCTION_HERMITE: return hermite_at((int)parameter, x);
    case FUNCTION_TANH: return (Dual){tanh(x), 1 / (cosh(x) * cosh(x))};
    case FUNCTION_SIGMOID: return (Dual){1 / (1 + exp(-x)), 1 / (2 + 2 * cosh(x))};
    case FUNCTION_SOFTPLUS: return (Dual){fmax(x, 0) + log1p(exp(-fabs(x))), 1 / (1 + exp(-x))};
    case FUNCTION_ERF: return (Dual){erf(x), M_2_SQRTPI * exp(-x * x)};
    case FUNCTION_EXP: return (Dual){exp(x), exp(x)};
    case FUNCTION_LOG: return (Dual){log(x), 1 / x};
    case FUNCTION_SQRT: return (Dual){sqrt(x), 0.5 / sqrt(x)};
    case FUNCTION_SIN: return (Dual){sin(x), cos(x)};
    case FUNCTION_COS: return (Dual){cos(x), -sin(x)};
    case FUNCTION_POWER:
        return (Dual){pow(x, parameter), parameter == 0 ? 0 : parameter * pow(x, parameter - 1)};
    default: return (Dual){x, 1};
    }
}

static Dual combine(LinkOperation operation, Dual a, Dual b) {
    switch (operation) {
    case LINK_ADD: return (Dual){a.value + b.value, a.slope + b.slope};
    case LINK_SUBTRACT: return (Dual){a.value - b.value, a.slope - b.slope};
    case LINK_MULTIPLY: return (Dual){a.value * b.value, a.slope * b.value + a.value * b.slope};
    default: return (Dual){a.value / b.value, (a.slope - a.value / b.value * b.slope) / b.value};
    }
}

static bool has_kink(const LinkStep *step) {
    return step->function == FUNCTION_RELU || step->function == FUNCTION_ABS ||
           step->function == FUNCTION_SIGN;
}

/* It is inlined, so that a caller pays for no slope and no branch that it does not want. */
static inline __attribute__((always_inline)) Dual run(const Link *link, const double *inputs,
                                                      const bool with_slope, uint64_t *branch) {
    Dual stack[LINK_DEPTH_MAX], top = {0, 0};
    int depth = 0;
    for (const LinkStep *step = link->steps; step < link->steps + link->step_count; step++) {
        if (step->operation <= LINK_SERIES) stack[depth++] = top;
        if (step->operation == LINK_INPUT)
            top = (Dual){inputs[(int)step->constant], 1};
        else if (step->operation == LINK_CONSTANT)
            top = (Dual){step->constant, 0};
        else if (step->operation == LINK_SERIES)
            top = series_at(link, inputs[0]);
        else if (step->operation == LINK_SCALE)
            top = (Dual){top.value * step->constant, top.slope * step->constant};
        else if (step->operation == LINK_APPLY) {
            if (branch && has_kink(step)) *branch = 3 * *branch + (top.value > 0);
            Dual outer = function_at(step->function, step->constant, top.value);
            /* Where the inside is flat, an infinite outer slope does not matter. */
            top = (Dual){outer.value, !with_slope || top.slope == 0 ? 0 : outer.slope * top.slope};
        } else if (depth > 0)
            top = combine(step->operation, stack[--depth], top);
    }
    return top;
}

double teacher_at(const Link *link, const double *indices) {
    return run(link, indices, false, NULL).value;
}

double link_at(const Link *link, double t, double *slope) {
    if (!slope) return teacher_at(link, &t);
    const Dual at = run(link, &t, true, NULL);
    *slope = at.slope;
    return at.value;
}

uint64_t link_branch(const Link *link, double t) {
    uint64_t branch = 0;
    run(link, &t, false, &branch);
    return branch;
}

static double degree_of_function(const LinkStep *step, double inner) {
    const bool is_whole = step->constant >= 0 && step->constant == floor(step->constant);
    if (inner == 0) return 0;
    return is_whole && (step->function == FUNCTION_POWER || step->function == FUNCTION_HERMITE)
               ? inner * step->constant
               : INFINITY;
}

double link_degree(const Link *link) {
    double stack[LINK_DEPTH_MAX], top = 0;
    int depth = 0;
    for (const LinkStep *step = link->steps; step < link->steps + link->step_count; step++) {
        const LinkOperation operation = step->operation;
        if (operation <= LINK_SERIES) {
            stack[depth++] = top;
            top = operation == LINK_SERIES ? link->degree : operation == LINK_INPUT;
        } else if (operation == LINK_APPLY)
            top = degree_of_function(step, top);
        else if (operation != LINK_SCALE && depth > 0) {
            const double left = stack[--depth];
            top = operation == LINK_MULTIPLY            ? left + top
                  : operation == LINK_DIVIDE && top > 0 ? INFINITY
                                                        : fmax(left, top);
        }
    }
    return isnan(top) ? INFINITY : top;
}
