/* The limit of a two-layer student's runs in high dimension. With g_j the loss's derivative in unit
 * j's input, z the indices and u the inputs of the units' rests, a step on average makes
 *
 *   dM = -step E[g z'];  dP = -step E[g u' + u g'] + step^2 d E[g g'] */
#ifndef PLANTED_TWO_LAYER_LIMIT_H
#define PLANTED_TWO_LAYER_LIMIT_H

#include "two_layer/model.h"

planted_status report_limit(const TwoLayer *model, const Student *start);

#endif
