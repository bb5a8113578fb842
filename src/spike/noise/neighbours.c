#include "spike/noise/neighbours.h"

#include "base/numbers.h"

/* So that most places have all their neighbours, the reach is half of a curve, a quarter of an
 * image's first axis, and a sixth of each other axis, where neighbours lie on both sides. With
 * three axes or more, a few steps already hold the NEAREST ones. */
static int reach_along(const Shape *shape, int axis, int capacity) {
    const int64_t extent = shape->extent[axis],
                  room = axis == 0 ? larger(1, extent / (shape->axes == 1 ? 2 : 4))
                                   : larger(extent > 2, extent / 6);
    return (int)smaller(room, shape->axes <= 2 ? capacity : shape->axes == 3 ? 4 : 1);
}

static int squared_length(const int *steps) {
    int sum = 0;
    for (int axis = 0; axis < AXES_MAX; axis++)
        sum += steps[axis] * steps[axis];
    return sum;
}

static void insert(Neighbours *all, const int *steps, int64_t lag) {
    int at = all->count;
    if (all->count < all->capacity) all->count++;
    for (; at > 0 && squared_length(all->steps[at - 1]) > squared_length(steps); at--) {
        if (at == all->capacity) continue;
        COPY(all->steps[at], all->steps[at - 1], AXES_MAX);
        all->lags[at] = all->lags[at - 1];
    }
    if (at == all->capacity) return;
    COPY(all->steps[at], steps, AXES_MAX);
    all->lags[at] = lag;
}

static void add_from_axis(Neighbours *all, int axis, int *steps, int64_t lag) {
    if (axis == all->shape.axes) {
        if (lag > 0) insert(all, steps, lag);
        return;
    }
    const int reach = reach_along(&all->shape, axis, all->capacity);
    for (steps[axis] = axis ? -reach : 0; steps[axis] <= reach; steps[axis]++)
        add_from_axis(all, axis + 1, steps, lag * all->shape.extent[axis] + steps[axis]);
}

Neighbours neighbours_of(const Shape *shape, int capacity) {
    Neighbours all = {
        *shape, .capacity = (int)smaller(capacity, shape->axes == 1 ? NEIGHBOURS_MAX : NEAREST)};
    int steps[AXES_MAX] = {0};
    add_from_axis(&all, 0, steps, 0);
    return all;
}

void find_available(const Neighbours *all, const float *active, Available *places) {
    const Shape *shape = &all->shape;
    int64_t place[AXES_MAX] = {0};
    for (int64_t j = 0, n = shape_size(shape); j < n; j++) {
        places[j] = (Available){0};
        for (int b = 0; active[j] > 0 && b < all->count; b++) {
            bool inside = true;
            for (int axis = 0; axis < shape->axes; axis++) {
                const int64_t there = place[axis] - all->steps[b][axis];
                inside &= there >= 0 && there < shape->extent[axis];
            }
            if (!inside || active[j - all->lags[b]] == 0) continue;
            if (b < NEAREST) places[j].nearest |= UINT32_C(1) << b;
            places[j].unbroken += places[j].unbroken == b;
        }
        for (int axis = shape->axes - 1; axis >= 0 && ++place[axis] == shape->extent[axis]; axis--)
            place[axis] = 0;
    }
}
