#include "special/frequencies.h"

#include "special/cosine.h"

#include <stdlib.h>

static int by_radius(const void *a, const void *b) {
    const Frequency *left = a, *right = b;
    const int order = ascending(&left->radius, &right->radius);
    return order ? order : (left->place > right->place) - (left->place < right->place);
}

Frequency *sort_frequencies(Arena *arena, const Shape *shape) {
    const int64_t n = shape_size(shape);
    Frequency *all = NEW(arena, Frequency, n);
    if (!all) return NULL;
    int64_t longest = 1;
    for (int axis = 0; axis < shape->axes; axis++)
        longest = larger(longest, shape->extent[axis]);
    for (int64_t j = 0; j < n; j++) {
        double sum = 0;
        for (int64_t axis = shape->axes - 1, rest = j; axis >= 0; rest /= shape->extent[axis--])
            sum += square((double)(rest % shape->extent[axis]) / (double)shape->extent[axis]);
        all[j] = (Frequency){sqrt(sum) * (double)longest, j};
    }
    if (shape->axes > 1) qsort(all, (size_t)n, sizeof *all, by_radius);
    return all;
}

planted_status smoothest_directions(const Job *job, const Shape *shape, int64_t count,
                                    float *rows) {
    const int64_t n = shape_size(shape);
    const Frequency *frequencies = sort_frequencies(job->scratch, shape);
    TRY(job_memory(job));
    ZERO(rows, count * n);
    for (int64_t i = 0; i < count; i++)
        rows[i * n + frequencies[i].place] = 1;
    return cosine_transform(shape, FROM_COSINES, rows, count, job->scratch, job->error);
}
