/* Factors that the rows share, which only a background can show to be noise. */
#include "spike/noise/steps.h"

planted_status learn_factors(Samples *s, const NoiseModel *model, Selection selection,
                             Whitener *whitener, bool *uneven_columns) {
    const NoiseChoice choice = model->settings.model;
    ColumnFit columns = {s, selection, model->settings.columns,
                         model->heavy_tails ? model->kurtosis : normal_kurtosis,
                         .base = &model->base};
    Components factors;
    if (model->stationary && columns.choice == LEVELS_UNEVEN) columns.choice = LEVELS_AUTO;
    TRY(components_create(s, NOISE_FACTORS_MAX, &factors));
    if (model->heavy_tails) factors.margin = heavy_margin;
    TRY(columns_begin(&columns));
    TRY(find_components(s, selection, &columns.whitener, &factors));
    TRY(columns_refine(&columns, &factors));
    *whitener = choice == NOISE_AUTO || choice == NOISE_FACTORS
                    ? whitener_with(&columns.whitener, &factors)
                    : columns.whitener;
    if (uneven_columns && !model->stationary) *uneven_columns = columns.uneven;
    return PLANTED_OK;
}
