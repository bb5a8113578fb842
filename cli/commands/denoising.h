/* The outputs that have a row for each sample, which `spike` and `apply` share, and `--save`. */
#ifndef PLANTED_CLI_COMMANDS_DENOISING_H
#define PLANTED_CLI_COMMANDS_DENOISING_H

#include "inputs.h"

#define SCORES_FLAG \
    { "scores", FLAG_OUTPUT, ARRAY_ENDINGS, "Write each sample's strength of each component" }
#define DENOISED_FLAG \
    { "denoised", FLAG_OUTPUT, ARRAY_ENDINGS, "Write the posterior mean of the clean data" }

/* Sets the options that these flags need. */
planted_status ask_for_samples(const Call *call);

/* Writes their files, with the shape and the names of the data. */
planted_status write_samples(const Call *call, const Numbers *data);

/* The spike job, on this process's rows of the data. `sum` is NULL if they are all. */
planted_status recover_and_save(Call *call, const Numbers *data, const planted_matrix *rows,
                                int64_t first_row, planted_sum sum, const planted_prior *prior);

#endif
