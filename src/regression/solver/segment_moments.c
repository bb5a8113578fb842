/* Within a segment each B-spline is a cubic in u, the place from the segment's middle. So the sums
 * of w u^k and of w y u^k say all, and a row costs twelve additions and no basis. */
#include "regression/solver/segment_moments.h"

typedef double Pair __attribute__((vector_size(2 * sizeof(double))));

typedef struct {
    Pair of_weight[4], of_response[2]; /* by the power of u, two at a time */
} Moments;

/* The four B-splines of a segment, by the power of u. */
static const double cubics[BAND][BAND] = {{1.0 / 48, -1.0 / 8, 1.0 / 4, -1.0 / 6},
                                          {23.0 / 48, -5.0 / 8, -1.0 / 4, 1.0 / 2},
                                          {23.0 / 48, 5.0 / 8, -1.0 / 4, -1.0 / 2},
                                          {1.0 / 48, 1.0 / 8, 1.0 / 4, 1.0 / 6}};

/* Beyond its knots a spline is no cubic. */
static __attribute__((noinline)) void add_outer_row(const Curve *curve, double t, double weight,
                                                    double y, Expansion *e) {
    const CurvePoint point = spline_at(curve, t);
    for (int a = 0; a < BAND; a++) {
        e->gradient[point.first + a] += weight * y * point.basis[a];
        for (int b = a; b < BAND; b++)
            e->gram.at[point.first + a][b - a] += weight * point.basis[a] * point.basis[b];
    }
    e->information += weight;
}

/* Returns the sum of w y^2. */
INLINED double add_rows(const Response response, const float *index, const Curve *curve,
                        Moments *moments, Expansion *e) {
    const double low = curve->low, segments = curve->segments,
                 density = segments / (curve->high - low);
    double squares = 0;
    for (int64_t i = 0; i < response.rows; i++) {
        const double place = (index[i] - low) * density, weight = weight_of(&response, i),
                     y = response.y[i] - offset_of(&response, i);
        squares += weight * y * y;
        if (__builtin_expect(!(place >= 0 && place < segments), 0)) {
            add_outer_row(curve, index[i], weight, y, e);
            continue;
        }
        Moments *m = moments + (int)place;
        const double u = place - (int)place - 0.5, u2 = u * u, u4 = u2 * u2;
        const Pair first = weight * (Pair){1, u}, second = first * u2;
        m->of_weight[0] += first;
        m->of_weight[1] += second;
        m->of_weight[2] += first * u4;
        m->of_weight[3] += second * u4;
        m->of_response[0] += first * y;
        m->of_response[1] += second * y;
    }
    return squares;
}

static void add_segment(const Moments *m, int first, Expansion *e) {
    for (int a = 0; a < BAND; a++) {
        double raised[BAND] = {0}; /* the sums of w B_a u^k */
        for (int j = 0; j < BAND; j++) {
            e->gradient[first + a] += cubics[a][j] * m->of_response[j / 2][j % 2];
            for (int k = 0; k < BAND; k++)
                raised[k] += cubics[a][j] * m->of_weight[(j + k) / 2][(j + k) % 2];
        }
        for (int b = a; b < BAND; b++)
            for (int k = 0; k < BAND; k++)
                e->gram.at[first + a][b - a] += raised[k] * cubics[b][k];
    }
    e->information += m->of_weight[0][0];
}

/* Turns B'Wy and y'Wy into the gradient and the deviance at the curve's own coefficients. */
static void recentre(const double *c, double squares, Expansion *e) {
    const int size = e->gram.size;
    e->deviance = squares - dot(c, e->gradient, size);
    for (int i = 0; i < size; i++)
        for (int k = 0; k < BAND && i + k < size; k++) {
            e->gradient[i] -= e->gram.at[i][k] * c[i + k];
            if (k) e->gradient[i + k] -= e->gram.at[i][k] * c[i];
        }
    e->deviance -= dot(c, e->gradient, size);
}

Expansion expand_by_moments(const Response *response, const float *index, const Curve *curve) {
    Expansion e = {.gram.size = curve_size(curve)};
    Moments moments[SEGMENTS_MAX];
    ZERO(moments, curve->segments);
    const double squares = is_plain(response)
                               ? add_rows(as_plain(response), index, curve, moments, &e)
                               : add_rows(*response, index, curve, moments, &e);
    for (int s = 0; s < curve->segments; s++)
        add_segment(moments + s, s, &e);
    recentre(curve->coefficients, squares, &e);
    return e;
}
