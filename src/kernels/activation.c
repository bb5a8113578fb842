#include "kernels/entries.h"
#include "kernels/functions.h"

INLINE void forward(Function function, const float *in, float *out, int64_t n) {
    EACH_VECTOR(n, store_some(out + at, function_value(function, load_some(in + at, some)), some));
}

INLINE void backward(Function function, const float *in, const float *out,
                     const float *out_gradient, float *in_gradient, int64_t n) {
    EACH_VECTOR(n, {
        Floats slope =
            function_slope(function, load_some(in + at, some), load_some(out + at, some));
        Floats gradient = load_some(out_gradient + at, some);
        /* In a branch that is not taken the gradient is 0, and the slope may be NaN. */
        Floats change = only(gradient != splat(0), slope * gradient);
        store_some(in_gradient + at, load_some(in_gradient + at, some) + change, some);
    });
}

/* ReLU is so cheap that choosing the function for each vector would dominate it. */
static const Function relu = {.kind = FUNCTION_RELU};

void KERNEL(activate)(Function function, const float *in, float *out, int64_t n) {
    if (function.kind == FUNCTION_RELU)
        forward(relu, in, out, n);
    else
        forward(function, in, out, n);
}

void KERNEL(activate_back)(Function function, const float *in, const float *out,
                           const float *out_gradient, float *in_gradient, int64_t n) {
    if (function.kind == FUNCTION_RELU)
        backward(relu, in, out, out_gradient, in_gradient, n);
    else
        backward(function, in, out, out_gradient, in_gradient, n);
}
