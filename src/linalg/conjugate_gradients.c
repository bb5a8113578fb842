#include "linalg/conjugate_gradients.h"

#include "base/numbers.h"
#include "linalg/vectors.h"

/* A budget. */
enum { STEPS_MAX = 300 };

bool conjugate_gradients(const Quadratic *q, float *b, float *x, float *work) {
    const int64_t n = q->size, most_steps = q->most_steps ? q->most_steps : STEPS_MAX;
    float *search = COPY(work, b, n), *image = work + n;
    double slope = dot_f32(b, b, n), gained = 0;
    for (int step = 0, idle = 0; idle < 2 && slope > q->unsolved_share * gained; step++) {
        if (step == most_steps) return false;
        q->apply(q->context, search, image);
        const double curvature = dot_f32(search, image, n), before = slope;
        if (!(curvature > 0)) return false;
        const double length = slope / curvature;
        add_scaled_f32(x, length, search, n);
        add_scaled_f32(b, -length, image, n);
        idle = length * slope < q->least_gain ? idle + 1 : 0;
        gained += length * slope;
        slope = dot_f32(b, b, n);
        mix_f32(search, 1, b, slope / before, search, n);
    }
    return isfinite(slope);
}
