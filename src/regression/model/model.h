/* What a fitted single-index model holds. */
#ifndef PLANTED_REGRESSION_MODEL_MODEL_H
#define PLANTED_REGRESSION_MODEL_MODEL_H

#include "base/arena.h"
#include "base/text.h"
#include "link/curve.h"
#include "link/logarithm.h"
#include "planted/index.h"
#include "regression/family.h"

/* A column's part of a term: slope * (cell - center), where the cell may first pass through a
 * logarithm; or the effect of the cell's level. */
typedef struct {
    const char *name;
    double center, slope;
    double low, high; /* the range seen in fitting */
    int32_t level_count;
    const char **levels;
    double *effects;
    Logarithm logarithm;
} ModelInput;

/* The predictor is a sum of terms. Each is the sum of its inputs' parts, passed through a link if
 * it has one. Without one it holds the linear terms and the offset. */
typedef struct {
    int64_t input_count;
    ModelInput *inputs;

    bool has_link;
    const char *link_text; /* NULL unless it is named */
    int64_t link_dim;
    Link link;
    Curve curve;
} ModelTerm;

/* Points spread evenly over the first term's curve, at which uncertainties are tabulated. The file
 * format fixes their number. */
enum { MODEL_GRID = 41 };

/* The format fixes this too. */
enum { MODEL_TERMS_MAX = 64 };

struct planted_model {
    Arena arena;
    const char *target;
    const char *success; /* the level of a text target whose chance is predicted, or NULL */
    Family family;
    int64_t term_count;
    ModelTerm *terms; /* the first has a link */
    bool has_logarithms;

    /* The standard deviation of a new response about the fit. If the model is extended, it is a
     * multiple of the family's own. */
    double spread[MODEL_GRID];
    double curve_error[MODEL_GRID]; /* the standard error of the predictor */
    double freedom;                 /* the residual degrees of freedom */

    /* For a 0/1 target, or else NULL: the covariance of each term's curve coefficients, and then of
     * each of its inputs' slope or effects. It gives each row an error of its own. */
    double *covariance;
    /* If its link is a line: how far the best curve lies from that, since the line may be wrong. */
    double bias[MODEL_GRID];
    bool has_no_intervals;
};

/* Whether it uses anything that the first version of the file format cannot hold. */
static inline bool model_is_extended(const planted_model *model) {
    return model->term_count > 1 || model->family == FAMILY_GAMMA || model->has_logarithms;
}

/* What a number's slope multiplies. */
static inline double input_gap(const ModelInput *input, double cell) {
    return logarithm_at(input->logarithm, cell) - input->center;
}

static inline int64_t input_size(const ModelInput *input) {
    return input->level_count ? input->level_count : 1;
}

/* The side of the covariance matrix. */
int64_t model_size(const planted_model *model);

/* Makes room for so many terms, of which the first has a link. */
planted_status model_begin(planted_model *model, int64_t term_count, planted_error *error);

/* A term's value, given the sum of its inputs' parts. */
double term_at(const ModelTerm *term, double sum);

/* Sets `*model` to `made` if the status is good and `model` is not NULL. Otherwise frees it. */
planted_status model_hand_over(planted_status status, planted_model *made, planted_model **model);

/* Keeps a copy of the text, and parses it. */
planted_status model_set_link(planted_model *model, ModelTerm *term, const char *text, int64_t dim,
                              planted_error *error);

/* Where an index lies on the grid, from 0 to MODEL_GRID - 1. */
double model_grid_place(const Curve *curve, double index);

/* A tabulated uncertainty at an index. */
double model_interpolate(const planted_model *model, const double *table, double index);

#endif
