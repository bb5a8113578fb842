/* Priors as named arrays with metadata. docs/formats.md describes them. */
#ifndef PLANTED_FORMATS_SAVED_PRIOR_H
#define PLANTED_FORMATS_SAVED_PRIOR_H

#include "formats/format.h"
#include "formats/tensors.h"

/* The keys of the metadata that are read. */
#define PRIOR_METADATA_KEYS "planted_prior|kind|shape|activations|examples|misfit"

/* Reads a prior that planted saved, or else a plain state dict. */
planted_status prior_from_tensors(const Source *source, Tensors *tensors, planted_prior *prior,
                                  Arena *scratch, planted_error *error);

/* The tensors borrow from the prior and from `scratch`. */
planted_status prior_to_tensors(const planted_prior *prior, Tensors *tensors, Arena *scratch,
                                planted_error *error);

#endif
