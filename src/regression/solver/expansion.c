#include "regression/solver/expansion.h"

#include "regression/solver/segment_moments.h"

INLINED Expansion expand_by_segments(const Response response, const float *index,
                                     const Curve curve) {
    Expansion e = {.gram.size = curve_size(&curve)};
    double blocks[SEGMENTS_MAX][BAND + 1][BAND] = {{{0}}}, deviance = 0, information = 0;
    for (int64_t i = 0; i < response.rows; i++) {
        const CurvePoint point = curve_at(&curve, index[i]);
        const RowFit fit = row_fit(&response, i, point.value);
        deviance +=
            weight_of(&response, i) * family_deviance(response.family, response.y[i], fit.mean);
        information += fit.information;
        for (int a = 0; a <= BAND; a++) {
            const double factor = a < BAND ? fit.information * point.basis[a] : fit.score;
            for (int b = 0; b < BAND; b++)
                blocks[point.first][a][b] += factor * point.basis[b];
        }
    }
    for (int s = 0; s < curve.segments; s++)
        for (int a = 0; a < BAND; a++) {
            e.gradient[s + a] += blocks[s][BAND][a];
            for (int b = a; b < BAND; b++)
                e.gram.at[s + a][b - a] += blocks[s][a][b];
        }
    e.deviance = deviance;
    e.information = information;
    return e;
}

/* A line's few sums stay in registers. */
INLINED Expansion expand_line(const Response response, const float *index, const double *c) {
    double deviance = 0, moments[3] = {0}, scores[2] = {0};
    for (int64_t i = 0; i < response.rows; i++) {
        const double t = index[i];
        const RowFit fit = row_fit(&response, i, c[CURVE_OFFSET] + c[CURVE_GAIN] * t);
        deviance +=
            weight_of(&response, i) * family_deviance(response.family, response.y[i], fit.mean);
        moments[0] += fit.information;
        moments[1] += fit.information * t;
        moments[2] += fit.information * t * t;
        scores[0] += fit.score;
        scores[1] += fit.score * t;
    }
    return (Expansion){{BAND, {{moments[0], moments[1]}, {moments[2]}}},
                       {scores[0], scores[1]},
                       deviance,
                       moments[0]};
}

/* The common cases get loops of their own, free of branches. */
Expansion expand(const Response *response, const float *index, const Curve *curve) {
    Expansion e = curve->is_line ? is_plain(response)
                                       ? expand_line(as_plain(response), index, curve->coefficients)
                                       : expand_line(*response, index, curve->coefficients)
                  : response->family == FAMILY_GAUSSIAN && !curve->link
                      ? expand_by_moments(response, index, curve)
                      : expand_by_segments(*response, index, *curve);
    if (!isfinite(e.deviance)) e.deviance = INFINITY;
    return e;
}
