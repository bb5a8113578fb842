/* MATLAB's .mat files, through matio. */
#ifndef CLI_MATLAB_H
#define CLI_MATLAB_H

#include "inputs.h"

/* Whether the path is FILE.mat:VARIABLE, or FILE.mat. */
bool is_matlab(const char *path);

/* A file that holds a single variable need not name it. */
planted_status read_matlab(const char *path, Numbers *numbers);

#endif
