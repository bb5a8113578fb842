/* The scatter of the rows' influences on a fit. */
#ifndef PLANTED_REGRESSION_INFERENCE_SANDWICH_H
#define PLANTED_REGRESSION_INFERENCE_SANDWICH_H

#include "regression/data/gram.h"
#include "regression/data/sample.h"

enum { SANDWICH_TILE = 64 };

/* A fit's rows, in parameters that are whitened by its penalised information. */
typedef struct {
    Stripes stripes; /* `cut_gram_stripes` of the groups */
    const Response *response;
    int64_t size;
    int64_t curve_size; /* so many of the first parameters do not count in `effective_groups` */
    double noise;       /* the standard deviation of a Pearson residual */
    /* For up to a tile of rows: writes each one's Jacobian times the root of its information, and
     * its Pearson residual. Each of the stripes' threads may call it. */
    void (*whiten)(void *context, int thread, const Subset *listed, float *rows, float *residuals);
    void *context;
} Influences;

/* The sum of u u' over the groups, where u is how far the parameters would move if the group were
 * left out. */
planted_status sandwich_meat(const Influences *fit, double *meat, double *effective_groups);

#endif
