/* What decides how SGD behaves on a link. */
#ifndef PLANTED_SGD_LINK_PROFILE_H
#define PLANTED_SGD_LINK_PROFILE_H

#include "link/link.h"
#include "random/law.h"
#include "special/marginal.h"

enum { EXPONENT_MAX = LINK_DEGREE_MAX };

typedef struct {
    /* The first degree j >= 1 at which both links correlate with the orthogonal polynomial of the
     * inputs' marginal; 0 if there is none. */
    int information_exponent;
    double critical_step; /* E[phi'^2]/(d E[phi'^4]), above which the iterate wanders */
    double slope_energy;  /* E[phi'^2] */
} LinkProfile;

/* A generic direction of a product law sees the Gaussian. */
Marginal marginal_of(const Law *law);

/* E[phi(stretch t) p[j](t)] for the marginal's orthonormal polynomials up to `degree`, and then
 * E[phi(stretch t)^2]. False if they do not exist. */
bool expand_link(const Link *link, double stretch, Marginal marginal, int degree,
                 double *expansion);

/* Falls back on the Gaussian where the law's tails are too heavy for the link's moments. */
planted_status profile_link(const Link *teacher, const Link *student, const Law *law,
                            LinkProfile *profile, planted_error *error);

typedef struct {
    double first, later; /* before and after weak recovery */
} Steps;

/* The steps of Bruna, Pillaud-Vivien and Zweig, scaled down where they pass half the critical one.
 */
Steps paper_steps(const LinkProfile *profile, int64_t dim);

/* The median of |Z| for a standard normal Z. A random start's overlap is about |Z| / sqrt(dim). */
#define MEDIAN_ABSOLUTE_NORMAL 0.6745

#endif
