/* Noise that has the same law all along a sample, apart from a scale for each column. Each cell is
 * regressed on its earlier neighbours, and the residuals are white. Near an edge or a constant
 * column the regression uses the neighbours that exist (Vecchia's approximation). */
#ifndef PLANTED_SPIKE_NOISE_AUTOREGRESSION_H
#define PLANTED_SPIKE_NOISE_AUTOREGRESSION_H

#include "spike/noise/columns.h"
#include "spike/noise/windows.h"

typedef struct {
    Whitener whitener;
    /* 1 where a column's neighbours predict it as well as they do anywhere, and 0 near an edge. */
    float *interior;
    bool uneven_columns;
    double log_level; /* of the residuals' variance */

    Windows windows, short_windows;
    float *dither;
} Autoregression;

planted_status autoregression_create(const Samples *samples, Autoregression *model);

/* Fits all sets' rows, at their present weights. `components`, if not NULL, were found under the
 * model's last whitener, and are taken out first. With `may_dither`, white noise is added to rows
 * in which some band of frequencies has almost none. */
planted_status autoregression_fit(Samples *samples, LevelChoice columns,
                                  const Components *components, bool may_dither,
                                  Autoregression *model);

/* Follows the whitener by a smooth scale, for noise whose level drifts along a sample. The
 * components were found under the whitener as it was. */
planted_status even_out_residuals(const Samples *samples, const Components *components,
                                  Whitener *whitener);

#endif
