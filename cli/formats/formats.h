/* Which reader takes a file. The library reads NumPy and IDX, and the command line all else. */
#ifndef PLANTED_CLI_FORMATS_FORMATS_H
#define PLANTED_CLI_FORMATS_FORMATS_H

#include "numbers.h"
#include "tables/csv.h"

/* By the file's name: whether it is for `read_array`, or else for `read_sheet`. */
bool holds_array(const char *path);

/* Whether its format's users put the samples on the last axis. */
bool is_column_major(const char *path);

planted_status read_array(const char *path, const planted_options *options, Numbers *numbers);

/* The column `target`, which may be NULL, keeps its numbers even if they have labels. */
planted_status read_sheet(const char *path, CsvOptions options, const char *target, Sheet *sheet);

/* For the help, as in ".onnx, .safetensors or .npz". */
const char *data_format_names(void);
const char *prior_format_names(void);

#endif
