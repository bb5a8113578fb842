/* Noise that has the same law all along a sample, apart from a scale for each column. Each cell is
 * regressed on its earlier neighbours, and the residuals are white. Near an edge or a constant
 * column the regression uses the neighbours that exist (Vecchia's approximation). */
#ifndef PLANTED_SPIKE_NOISE_AUTOREGRESSION_H
#define PLANTED_SPIKE_NOISE_AUTOREGRESSION_H

#include "spike/noise/columns.h"
#include "spike/noise/windows.h"

typedef struct {
    Whitener whitener;
    bool uneven_columns;
    double log_level; /* of the residuals' variance, which settles as the fit is repeated */

    Windows windows;
} Autoregression;

planted_status autoregression_create(const Samples *samples, Autoregression *model);

/* Fits all sets' rows, at their present weights. `spikes`, if not NULL, were found under the
 * model's last whitener, and are taken out first. */
planted_status autoregression_fit(Samples *samples, LevelChoice columns, const Components *spikes,
                                  Autoregression *model);

#endif
