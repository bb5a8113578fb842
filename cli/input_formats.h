/* Which reader takes a file. The command line reads MATLAB and CSV, and the library all else. */
#ifndef PLANTED_CLI_INPUT_FORMATS_H
#define PLANTED_CLI_INPUT_FORMATS_H

#include "inputs.h"

typedef planted_status ArrayReader(const Call *call, const char *path, Numbers *numbers);

/* By the file's name. NULL for CSV, whose cells each caller reads in its own way. */
ArrayReader *array_reader(const char *path);

/* For the help, as in ".onnx, .safetensors or .npz". */
const char *data_format_names(void);
const char *prior_format_names(void);

#endif
