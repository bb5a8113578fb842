/* The files that commands read. */
#ifndef PLANTED_CLI_INPUTS_H
#define PLANTED_CLI_INPUTS_H

#include "call.h"
#include "numbers.h"
#include "tables/csv.h"
#include "tables/matrix.h"

CsvOptions csv_options(const Call *call);

/* In any of the formats of formats/formats.h. Only a sheet heeds the request. */
planted_status read_matrix(const Call *call, const char *path, MatrixRequest request,
                           Numbers *numbers);

/* All of a file's numbers, of which none may be missing. */
planted_status read_numbers(const Call *call, const char *path, Numbers *numbers);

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

SignalShape shape_of_row(const Numbers *numbers);
SignalShape shape_of_prior(const planted_prior *prior);

#endif
