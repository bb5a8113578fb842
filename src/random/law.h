/* The laws of the inputs x. Each has mean zero and identity covariance. */
#ifndef PLANTED_RANDOM_LAW_H
#define PLANTED_RANDOM_LAW_H

#include "base/error.h"
#include "random/rng.h"

#define LAW_NAMES "gaussian, sphere, ball, student:DOF, cube, rademacher or laplace"

typedef enum {
    LAW_GAUSSIAN,
    LAW_SPHERE,
    LAW_BALL,
    LAW_STUDENT,
    LAW_CUBE,
    LAW_RADEMACHER,
    LAW_LAPLACE
} LawKind;

/* A sample is a vector of independent draws, moved to the sphere of radius sqrt(dim) if
 * `on_sphere`, and then multiplied by `law_radius` if `has_radius`. */
typedef struct {
    LawKind kind;
    int64_t dim;
    double freedom; /* of Student's law */
    Draw draw;
    bool on_sphere, has_radius;
} Law;

planted_status law_parse(const char *text, int64_t dim, Law *law, planted_error *error);
static inline bool law_is_symmetric(const Law *law) {
    return law->draw == DRAW_NORMAL;
}

double law_radius(const Law *law, Rng *radii);
void law_sample(const Law *law, LaneRngs *entries, Rng *radii, float *sample);

#endif
