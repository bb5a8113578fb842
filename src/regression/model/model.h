/* What a fitted single-index model holds. */
#ifndef PLANTED_REGRESSION_MODEL_MODEL_H
#define PLANTED_REGRESSION_MODEL_MODEL_H

#include "base/arena.h"
#include "base/text.h"
#include "link/curve.h"
#include "planted/index.h"
#include "regression/family.h"

/* A column's part of the index: slope * (cell - center), or the effect of the cell's level. */
typedef struct {
    const char *name;
    double center, slope;
    double low, high; /* the range seen in fitting */
    int32_t level_count;
    const char **levels;
    double *effects;
} ModelInput;

/* Points spread evenly over the curve's range, at which uncertainties are tabulated. The file
 * format fixes their number. */
enum { MODEL_GRID = 41 };

struct planted_model {
    Arena arena;
    const char *target;
    const char *success; /* the level of a text target whose chance is predicted, or NULL */
    Family family;
    int64_t input_count;
    ModelInput *inputs;

    const char *link_text; /* NULL for a spline */
    int64_t link_dim;
    Link link;
    Curve curve;

    double spread[MODEL_GRID];      /* the standard deviation of a new response about the fit */
    double curve_error[MODEL_GRID]; /* the standard error of the curve's value */
    double freedom;                 /* the residual degrees of freedom */
};

/* Sets `*model` to `made` if the status is good and `model` is not NULL. Otherwise frees it. */
planted_status model_hand_over(planted_status status, planted_model *made, planted_model **model);

/* Keeps a copy of the text, and parses it. */
planted_status model_set_link(planted_model *model, const char *text, int64_t dim,
                              planted_error *error);

/* Where an index lies on the grid, from 0 to MODEL_GRID - 1. */
double model_grid_place(const Curve *curve, double index);

/* A tabulated uncertainty at an index. */
double model_interpolate(const planted_model *model, const double *table, double index);

#endif
