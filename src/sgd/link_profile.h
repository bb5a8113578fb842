/* What decides how SGD behaves on a link. */
#ifndef PLANTED_SGD_LINK_PROFILE_H
#define PLANTED_SGD_LINK_PROFILE_H

#include "random/law.h"
#include "sgd/labels.h"

enum { EXPONENT_MAX = LINK_DEGREE_MAX };

typedef struct {
    /* The first degree j >= 1 at which both links correlate with the orthogonal polynomial of the
     * inputs' marginal; 0 if there is none. */
    int information_exponent;
    double critical_step; /* E[phi'^2]/(d E[phi'^4]), above which the iterate wanders */
    double slope_energy, slope_fourth; /* E[phi'^2] and E[phi'^4] */
} LinkProfile;

/* Under one marginal, nothing else in a profile depends on the dimension. */
static inline void profile_set_dim(LinkProfile *profile, int64_t dim) {
    profile->critical_step = profile->slope_energy / (profile->slope_fourth * (double)dim);
}

/* Near the truth, a step of x times the critical one multiplies the squared error by
 * 1 - c x (1 - x), for a constant c. So the error shrinks only for x < 1, and fastest at 1/2. */
static inline double fastest_step(const LinkProfile *profile) {
    return profile->critical_step / 2;
}

/* The law of the inputs along one direction. For a law with independent coordinates, that of a
 * dense direction is close to the Gaussian. */
Marginal marginal_of(const Law *law);

/* E[phi(stretch t) p[j](t)] for the marginal's orthonormal polynomials up to `degree`, and then
 * E[phi(stretch t)^2]. False if they do not exist. */
bool expand_link(const Labels *link, double stretch, Marginal marginal, int degree,
                 double *expansion);

/* Falls back on the Gaussian where the law's tails are too heavy for the link's moments. The
 * student may be NULL for the teacher's link. Slopes without moments leave the numbers NaN. */
LinkProfile profile_link(const Labels *teacher, const Link *student, const Law *law);

/* Fails if the profile is of a student that SGD cannot choose a step for. */
planted_status profile_check(const LinkProfile *profile, planted_error *error);

typedef struct {
    double first, later; /* before and after weak recovery */
} Steps;

/* The steps of Bruna, Pillaud-Vivien and Zweig, scaled down where they pass the fastest one.
 * The profile must have an exponent. */
Steps paper_steps(const LinkProfile *profile, int64_t dim);

/* The median of |Z| for a standard normal Z. A random start's overlap is about |Z| / sqrt(dim). */
#define MEDIAN_ABSOLUTE_NORMAL 0.6745

#endif
