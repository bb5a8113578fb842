#include "spike/data/shifts.h"

#include "base/numbers.h"

/* Scatters the copies over an image, instead of along its diagonal. */
enum { STRIDE = 7 };

static void roll_from(const Shape *shape, int axis, const int64_t *steps, const float *in,
                      float *out) {
    const int64_t extent = shape->extent[axis], inner = shape_size_from(shape, axis + 1),
                  step = steps[axis];
    if (axis + 1 == shape->axes) {
        COPY(out + step, in, extent - step);
        COPY(out, in + extent - step, step);
        return;
    }
    for (int64_t i = 0; i < extent; i++)
        roll_from(shape, axis + 1, steps, in + i * inner, out + (i + step) % extent * inner);
}

void roll(const Shape *shape, const int64_t *steps, const float *in, float *out) {
    roll_from(shape, 0, steps, in, out);
}

void spread_copies(const Shape *shape, const float *signal, int count, float *copies) {
    for (int k = 0; k < count; k++) {
        int64_t steps[AXES_MAX] = {0};
        for (int64_t axis = shape->axes - 1, turn = k + 1; axis >= 0; axis--, turn *= STRIDE)
            steps[axis] = turn % (count + 1) * shape->extent[axis] / (count + 1);
        roll(shape, steps, signal, copies + k * shape_size(shape));
    }
}
