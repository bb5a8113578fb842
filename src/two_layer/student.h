/* A two-layer student by its order parameters, and the Gaussian means that follow from them. */
#ifndef PLANTED_TWO_LAYER_STUDENT_H
#define PLANTED_TWO_LAYER_STUDENT_H

#include "base/job.h"
#include "kernels/kernels.h"

/* All that a student's future depends on: v, the overlaps M, and the lower triangle of the Gram
 * matrix P of what is left of its units. Keeping P, and not W W', avoids cancellation. */
typedef struct {
    double outputs[HIDDEN_MAX], overlaps[HIDDEN_MAX][LINK_INPUTS_MAX], gram[HIDDEN_MAX][HIDDEN_MAX];
} Student;

/* A lattice of about `prime` points. If it is mirrored, each comes again with its rests negated,
 * which makes the means smooth in P, and not only in its root. */
planted_status create_points(const Job *job, const TwoLayerRule *rule, int prime, bool is_mirrored,
                             TwoLayerPoints *points);

/* The student as the kernel takes it. */
TwoLayerStudent factored(const TwoLayerRule *rule, const Student *student);

double student_risk(const TwoLayerRule *rule, const Student *student, const TwoLayerPoints *points);

/* W W' */
double student_product(const TwoLayerRule *rule, const Student *student, int i, int j);

/* For each index: the largest cosine, in size, of a unit with its direction. */
void student_cosines(const TwoLayerRule *rule, const Student *student, double *cosines);

#endif
