#include "base/order.h"

#include "base/numbers.h"

#include <stdlib.h>

/* Hoare's selection. */
double quickselect(double *values, int64_t count, int64_t rank) {
    for (int64_t low = 0, high = count - 1; low < high;) {
        const double pivot = values[rank];
        int64_t up = low, down = high;
        while (up <= down) {
            while (values[up] < pivot)
                up++;
            while (values[down] > pivot)
                down--;
            if (up > down) break;
            const double held = values[up];
            values[up++] = values[down];
            values[down--] = held;
        }
        if (down < rank) low = up;
        if (rank < up) high = down;
    }
    return values[rank];
}

double order_statistic(double *values, int64_t count, double share) {
    return count ? quickselect(values, count, (int64_t)(share * (double)(count - 1))) : NAN;
}

double censored_median(const double *values, int64_t count, double *scratch) {
    int64_t seen = 0;
    for (int64_t i = 0; i < count; i++)
        if (!isnan(values[i])) scratch[seen++] = values[i];
    if (count / 2 >= seen) return NAN;
    qsort(scratch, (size_t)seen, sizeof *scratch, ascending);
    return (scratch[(count - 1) / 2] + scratch[count / 2]) / 2;
}
