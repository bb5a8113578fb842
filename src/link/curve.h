/* A fitted link: a cubic B-spline on equal segments, a named link with a free scale and shift both
 * inside and outside, or a line. At most four coefficients bear on any one point. */
#ifndef PLANTED_LINK_CURVE_H
#define PLANTED_LINK_CURVE_H

#include "base/numbers.h"
#include "linalg/band.h"
#include "link/link.h"

enum { SEGMENTS_MAX = BAND_SIZE_MAX - 3 };

/* The coefficients of a named link: OFFSET + GAIN link(SHIFT + STRETCH t). A line has the
 * first two. */
enum { CURVE_OFFSET, CURVE_GAIN, CURVE_SHIFT, CURVE_STRETCH };

typedef struct {
    const Link *link; /* NULL unless it is named */
    int segments;     /* 1 unless it is a spline; there are three more coefficients */
    double low, high; /* the range of a spline's knots */
    double coefficients[BAND_SIZE_MAX];
    bool is_line;
    double seen_low, seen_high; /* the range of the fitted rows, which may pass the knots' */
    bool levels_off;            /* as the splines of older models do */
} Curve;

static inline int curve_size(const Curve *curve) {
    return curve->segments + BAND - 1;
}

static inline bool curve_is_spline(const Curve *curve) {
    return !curve->link && !curve->is_line;
}

typedef struct {
    double value, slope;
    int first;          /* the first coefficient that matters here */
    double basis[BAND]; /* the value's derivatives in that one and the next three */
} CurvePoint;

static inline CurvePoint named_curve_at(const Curve *curve, double t) {
    const double *c = curve->coefficients;
    double slope = 0, value = link_at(curve->link, c[CURVE_SHIFT] + c[CURVE_STRETCH] * t, &slope);
    slope *= c[CURVE_GAIN];
    return (CurvePoint){c[CURVE_OFFSET] + c[CURVE_GAIN] * value,
                        slope * c[CURVE_STRETCH],
                        0,
                        {1, value, slope, slope * t}};
}

/* Beyond its range a spline goes straight on, so a line stays a line. */
static inline __attribute__((always_inline)) CurvePoint spline_at(const Curve *curve, double t) {
    const double density = curve->segments / (curve->high - curve->low), sixth = 1.0 / 6;
    const double reach = (t - curve->low) * density,
                 place = reach > 0 ? (reach < curve->segments ? reach : curve->segments) : 0;
    const int first = (int)place < curve->segments ? (int)place : curve->segments - 1;
    const double u = place - first, v = 1 - u, *c = curve->coefficients + first;
    CurvePoint point = {.first = first,
                        .basis = {sixth * v * v * v, u * u * (0.5 * u - 1) + 4 * sixth,
                                  v * v * (0.5 * v - 1) + 4 * sixth, sixth * u * u * u}};
    if (__builtin_expect(reach != place, 0)) {
        const double half = (reach - place) / 2;
        point.basis[0] -= v * half;
        point.basis[1] -= u * half;
        point.basis[2] += v * half;
        point.basis[3] += u * half;
    }
    point.value = c[0] * point.basis[0] + c[1] * point.basis[1] + c[2] * point.basis[2] +
                  c[3] * point.basis[3];
    point.slope = density / 2 *
                  ((c[1] - c[0]) * v * v + (c[2] - c[1]) * (1 + 2 * u * v) + (c[3] - c[2]) * u * u);
    return point;
}

/* Always inlined, so that a loop pays only for the fields that it reads. */
static inline __attribute__((always_inline)) CurvePoint curve_at(const Curve *curve, double t) {
    const double *c = curve->coefficients;
    if (curve->is_line)
        return (CurvePoint){c[CURVE_OFFSET] + c[CURVE_GAIN] * t, c[CURVE_GAIN], 0, {1, t}};
    return curve->link ? named_curve_at(curve, t) : spline_at(curve, t);
}

/* The same value among the fitted rows. Beyond them a spline goes on no more steeply than it has
 * been going, because its last few rows can give its end any slope. */
double curve_predict(const Curve *curve, double t);

/* Gives a spline or a line, which has its range and segments, the shape of another curve. */
void curve_resample(const Curve *from, Curve *to);

/* Becomes t -> curve(-t). */
void curve_mirror(Curve *curve);

/* Becomes t -> offset + gain curve(t). */
void curve_rescale(Curve *curve, double offset, double gain);

#endif
