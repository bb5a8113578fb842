/* Single-index regression: y = link(x . theta) + noise, on a table. */
#ifndef PLANTED_INDEX_H
#define PLANTED_INDEX_H

#include "planted/options.h"
#include "planted/result.h"
#include "planted/table.h"

PLANTED_BEGIN_DECLARATIONS

typedef struct planted_model planted_model;

/* Explains the column named by the option "target" with the others. Gives the unit vector
 * "direction", in the order of the texts "columns", and the report. `model` may be NULL. */
PLANTED_API planted_options *planted_index_options_create(void);
PLANTED_API planted_status planted_index_fit(const planted_table *table,
                                             const planted_options *options, planted_model **model,
                                             planted_result **result, planted_error *error);

/* Finds the model's columns by name. Gives the vectors "prediction", "lower" and "upper", with an
 * entry for each row; a row with a missing value or an unknown level gets NaN. */
PLANTED_API planted_options *planted_predict_options_create(void);
PLANTED_API planted_status planted_predict(const planted_model *model, const planted_table *table,
                                           const planted_options *options, planted_result **result,
                                           planted_error *error);

/* As versioned JSON. An existing file is replaced only once the new one is whole. */
PLANTED_API planted_status planted_model_save(const planted_model *model, const char *path,
                                              planted_error *error);
PLANTED_API planted_status planted_model_load(const char *path, planted_model **model,
                                              planted_error *error);
PLANTED_API void planted_model_free(planted_model *model);

/* Gives the matrix "data", whose last column holds the labels, and the vector "truth". */
PLANTED_API planted_options *planted_index_simulate_options_create(void);
PLANTED_API planted_status planted_index_simulate(const planted_options *options,
                                                  planted_result **result, planted_error *error);

PLANTED_END_DECLARATIONS

#endif
