/* Dense networks as PyTorch's state dicts: NAME.weight (outputs x inputs) and NAME.bias, with the
 * layers in the natural order of their names. */
#ifndef PLANTED_FORMATS_STATE_DICT_H
#define PLANTED_FORMATS_STATE_DICT_H

#include "formats/tensors.h"
#include "prior/prior.h"

/* `activations` names one for each layer. NULL means ReLU throughout, if there are no biases. */
planted_status state_dict_read(Tensors *tensors, const char *activations, planted_prior *prior,
                               Arena *scratch, planted_error *error);

/* Whether the network is a chain of dense layers that `state_dict_read` would take back. */
bool state_dict_can_hold(const Network *network);

/* Gives the arrays, and the activations as metadata. */
planted_status state_dict_write(const Network *network, Tensors *tensors, Arena *scratch,
                                planted_error *error);

#endif
