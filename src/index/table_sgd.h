/* The paper's algorithm on a table: y = link(x . theta) exactly as given, with |theta| = 1. */
#ifndef PLANTED_INDEX_TABLE_SGD_H
#define PLANTED_INDEX_TABLE_SGD_H

#include "index/design.h"

/* Gives the unit direction, and the sum of squared residuals there. */
planted_status table_sgd(const Job *job, const Design *design, double *direction,
                         double *residual_energy);

#endif
