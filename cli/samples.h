/* Files with a sample in each row, under the flags that say where the samples and channels are. */
#ifndef PLANTED_CLI_SAMPLES_H
#define PLANTED_CLI_SAMPLES_H

#include "inputs.h"

/* A missing cell becomes NaN. */
planted_status read_samples(const Call *call, const char *path, Numbers *numbers);

/* No cell may be missing. */
planted_status read_examples(const Call *call, const char *path, Numbers *numbers);

/* Further samples like `data`. Where both files name their columns, they are matched by name. */
planted_status read_samples_like(const Call *call, const char *path, const Numbers *data,
                                 Numbers *numbers);

/* Examples, and a number for each one's group. `labels` is a file of them, or else a column of the
 * table, which is then no part of `numbers`. */
planted_status read_grouped(const Call *call, const char *path, const char *labels,
                            Numbers *numbers, planted_matrix *groups);

#endif
