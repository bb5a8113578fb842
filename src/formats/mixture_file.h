/* A mixture as named arrays. */
#ifndef PLANTED_FORMATS_MIXTURE_FILE_H
#define PLANTED_FORMATS_MIXTURE_FILE_H

#include "formats/tensors.h"
#include "prior/prior.h"

planted_status mixture_read(const Tensors *tensors, planted_prior *prior, planted_error *error);

enum { MIXTURE_ARRAYS = 5 };
void mixture_arrays(const Mixture *mixture, Tensor *arrays);

#endif
