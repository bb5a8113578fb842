#include "regression/data/ranks.h"

#include <stdlib.h>

typedef struct {
    double value;
    int64_t position;
} Ranked;

static int by_value(const void *a, const void *b) {
    double left = ((const Ranked *)a)->value, right = ((const Ranked *)b)->value;
    return (left > right) - (left < right);
}

double *ranks_of(Arena *arena, const double *values, int64_t count) {
    Ranked *sorted = NEW(arena, Ranked, count);
    double *ranks = NEW(arena, double, count);
    if (!sorted || !ranks) return NULL;
    for (int64_t i = 0; i < count; i++)
        sorted[i] = (Ranked){values[i], i};
    qsort(sorted, (size_t)count, sizeof *sorted, by_value);
    for (int64_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && sorted[end].value == sorted[first].value)
            end++;
        for (int64_t i = first; i < end; i++)
            ranks[sorted[i].position] = (double)(first + end - 1) / 2;
    }
    return ranks;
}
