/* Batched evaluation of a network, and its vector-Jacobian product. The tape holds all that
 * changes, so threads can share a network. */
#ifndef PLANTED_PRIOR_TAPE_H
#define PLANTED_PRIOR_TAPE_H

#include "prior/network.h"

typedef struct Tape Tape;

/* For batches of up to `capacity` rows. NULL if memory runs out. */
Tape *tape_create(Arena *arena, const Network *network, int64_t capacity);

/* Both return rows inside the tape, which last until the next such call. The backward pass
 * refers to the latest forward pass. */
const float *tape_forward(Tape *tape, const float *latents, int64_t count);
const float *tape_backward(Tape *tape, const float *cotangents);

#endif
