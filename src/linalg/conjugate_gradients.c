#include "linalg/conjugate_gradients.h"

#include "base/numbers.h"
#include "linalg/vectors.h"

/* A budget. */
enum { STEPS_MAX = 300 };

void conjugate_gradients(const Quadratic *q, float *b, float *x, float *work) {
    const int64_t n = q->size;
    float *search = COPY(work, b, n), *image = work + n;
    double slope = dot_f32(b, b, n);
    for (int step = 0, idle = 0; step < STEPS_MAX && idle < 2 && slope > 0; step++) {
        q->apply(q->context, search, image);
        const double curvature = dot_f32(search, image, n), before = slope;
        if (!(curvature > 0)) return;
        const double length = slope / curvature;
        add_scaled_f32(x, length, search, n);
        add_scaled_f32(b, -length, image, n);
        idle = length * slope < q->least_gain ? idle + 1 : 0;
        slope = dot_f32(b, b, n);
        mix_f32(search, 1, b, slope / before, search, n);
    }
}
