/* Blocks of two-layer students in training, on either engine. */
#ifndef PLANTED_TWO_LAYER_ENGINE_H
#define PLANTED_TWO_LAYER_ENGINE_H

#include "base/pool.h"
#include "two_layer/model.h"

typedef struct Trainer Trainer;

/* For up to `blocks` times RNG_LANES trials at once. NULL if memory runs out. */
Trainer *trainer_create(const TwoLayer *model, bool is_full, int blocks);

void trainer_begin(Trainer *trainer, int64_t first_trial);

/* Each step counts as `work`. */
planted_status trainer_advance(Trainer *trainer, int64_t steps, Worker *worker, double work);

Student trainer_read(const Trainer *trainer, int64_t trial_in_blocks);

#endif
