/* The files that commands read. */
#ifndef PLANTED_CLI_INPUTS_H
#define PLANTED_CLI_INPUTS_H

#include "call.h"

enum { SHAPE_AXES_MAX = 8 };

typedef struct {
    int axes;
    int64_t extent[SHAPE_AXES_MAX];
} SignalShape;

typedef struct {
    planted_matrix matrix;
    SignalShape shape;        /* of the whole array */
    const char *const *names; /* of the matrix's columns, or NULL */
} Numbers;

/* In any of the formats of input_formats.h. */
planted_status read_numbers(const Call *call, const char *path, Numbers *numbers);

/* The same, but a missing cell of a CSV file becomes NaN. */
planted_status read_samples(const Call *call, const char *path, Numbers *numbers);

/* Further samples like `data`. Where both files name their columns, they are matched by name. */
planted_status read_samples_like(const Call *call, const char *path, const Numbers *data,
                                 Numbers *numbers);

/* Also a number for each row's group. `labels` is a file of them, or else a column of the CSV file,
 * which is then no part of `numbers`. */
planted_status read_grouped(const Call *call, const char *path, const char *labels,
                            Numbers *numbers, planted_matrix *groups);

/* The whole array as one signal if `count` is 1, and otherwise a signal in each of its rows. The
 * shape is then one signal's. */
planted_status read_signals(const Call *call, const char *path, int64_t count, Numbers *signals);

/* The same, where the signals' length is known and not their count. */
planted_status read_signals_of_length(const Call *call, const char *path, int64_t length,
                                      Numbers *signals);

/* With `every_row`, rows of empty cells are kept, so that outputs line up with the file. Columns
 * without names are x1, x2, ...; if `target` is "y", that names the last of them. */
planted_status read_table(const Call *call, const char *path, bool every_row, const char *target,
                          planted_table **table);

/* Gives NULL for a NULL path. */
planted_status read_prior(const Call *call, const char *path, planted_prior **prior);

/* The random network of --network and --seed. */
planted_status draw_network(const Call *call, planted_prior **prior);

/* Whole numbers between commas or letters x. */
planted_status parse_extents(const char *name, const char *text, SignalShape *shape);

/* As in "28x28". */
const char *shape_words(SignalShape shape);

SignalShape shape_of_row(const Numbers *numbers);
SignalShape shape_of_prior(const planted_prior *prior);

#endif
