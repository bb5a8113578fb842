/* MATLAB's .mat files, through matio. */
#ifndef PLANTED_CLI_MATLAB_H
#define PLANTED_CLI_MATLAB_H

#include "inputs.h"

/* Whether the path is FILE.mat:VARIABLE, or FILE.mat. */
bool is_matlab(const char *path);

/* A file that holds a single variable need not name it. */
planted_status read_matlab(const Call *call, const char *path, Numbers *numbers);

#endif
