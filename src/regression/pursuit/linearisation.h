/* A sum's information and gradient over its rows. */
#ifndef PLANTED_REGRESSION_PURSUIT_LINEARISATION_H
#define PLANTED_REGRESSION_PURSUIT_LINEARISATION_H

#include "regression/pursuit/tiles.h"

typedef struct {
    double *gram, *scores;                 /* the likelihood's information and gradient */
    double deviance, pearson, information; /* summed over the rows */
    float *sums;
} Linearisation;

/* How much of the information is found afresh. It costs far more than the gradient does. */
typedef enum {
    RENEWS_NOTHING,
    RENEWS_CURVES, /* and the linear terms; the directions get none */
    RENEWS_ALL
} Renewal;

Linearisation linearisation_create(Arena *arena, int64_t size);

/* For the sum that the tile uses. */
void sum_linearise(Tile *tile, Renewal renewal, Linearisation *linearisation);

#endif
