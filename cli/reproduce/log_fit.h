/* A least-squares line through the logarithms of points. */
#ifndef CLI_REPRODUCE_LOG_FIT_H
#define CLI_REPRODUCE_LOG_FIT_H

#include <math.h>

typedef struct {
    double count, x, y, xx, xy;
} LogFit;

static inline void fit_point(LogFit *fit, double x, double y) {
    *fit = (LogFit){fit->count + 1, fit->x + log(x), fit->y + log(y), fit->xx + log(x) * log(x),
                    fit->xy + log(x) * log(y)};
}

static inline double fit_slope(LogFit fit) {
    return (fit.count * fit.xy - fit.x * fit.y) / (fit.count * fit.xx - fit.x * fit.x);
}

/* The geometric mean of y/x. */
static inline double fit_ratio(LogFit fit) {
    return exp((fit.y - fit.x) / fit.count);
}

#endif
