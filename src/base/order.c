#include "base/order.h"

#include <math.h>

/* Hoare's selection. */
double order_statistic(double *values, int64_t count, double share) {
    if (count == 0) return NAN;
    const int64_t rank = (int64_t)(share * (double)(count - 1));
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
