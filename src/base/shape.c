#include "base/shape.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

Shape shape_squeezed(const Shape *shape) {
    Shape out = {0};
    for (int axis = 0; axis < shape->axes; axis++)
        if (shape->extent[axis] != 1) out.extent[out.axes++] = shape->extent[axis];
    return out.axes ? out : (Shape){1, {1}};
}

bool shape_parse(const char *text, Shape *shape) {
    for (shape->axes = 0; shape->axes < AXES_MAX;) {
        char *end = NULL;
        shape->extent[shape->axes++] = strtoll(text, &end, 10);
        if (!*end) return shape_size(shape) > 0;
        if (*end != 'x' && *end != ',') return false;
        text = end + 1;
    }
    return false;
}

ShapeText shape_text(const Shape *shape) {
    ShapeText out = {""};
    for (int axis = 0, used = 0; axis < shape->axes; axis++)
        used += snprintf(out.text + used, sizeof out.text - (size_t)used, "%s%" PRId64,
                         axis ? "x" : "", shape->extent[axis]);
    return out;
}

SpatialAxes shape_spatial_axes(const Shape *shape) {
    int longest = 0, second = -1;
    for (int axis = 1; axis < shape->axes; axis++)
        if (shape->extent[axis] > shape->extent[longest]) longest = axis;
    for (int axis = 0; axis < shape->axes; axis++)
        if (axis != longest && shape->extent[axis] > (second < 0 ? 1 : shape->extent[second]))
            second = axis;
    return (SpatialAxes){second < 0 ? 1 : 2, {longest, second}};
}
