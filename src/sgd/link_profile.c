#include "sgd/link_profile.h"

#include "base/numbers.h"

Marginal marginal_of(const Law *law) {
    switch (law->kind) {
    case LAW_SPHERE: return (Marginal){(double)law->dim};
    case LAW_BALL: return (Marginal){(double)law->dim + 2};
    case LAW_STUDENT: return (Marginal){2 - law->freedom};
    default: return (Marginal){INFINITY};
    }
}

typedef struct {
    const Labels *link;
    double stretch;
    Marginal marginal;
    int degree;
} Expansion;

/* phi p[0], ..., phi p[degree], and phi^2. */
static void link_times_polynomials(const void *context, double t, double *values) {
    const Expansion *expansion = context;
    double value = labels_mean(expansion->link, expansion->stretch * t);
    marginal_polynomials(expansion->marginal, expansion->degree, t, values);
    rescale(values, value, expansion->degree + 1);
    values[expansion->degree + 1] = square(value);
}

bool expand_link(const Labels *link, double stretch, Marginal marginal, int degree,
                 double *expansion) {
    return marginal_expect(marginal, link_times_polynomials,
                           &(Expansion){link, stretch, marginal, degree}, degree + 2, expansion);
}

static void slope_powers(const void *link, double t, double *values) {
    double slope = 0;
    link_at(link, t, &slope);
    values[0] = square(slope);
    values[1] = square(values[0]);
}

static int first_shared_degree(const double *a, const double *b, int degree) {
    const double noticeable = 1e-8; /* of the link's norm; less is the quadrature's error */
    for (int j = 1; j <= degree; j++)
        if (fabs(a[j]) > noticeable * sqrt(a[degree + 1]) &&
            fabs(b[j]) > noticeable * sqrt(b[degree + 1]))
            return j;
    return 0;
}

static LinkProfile profile_under(Marginal marginal, const Labels *teacher, const Link *student,
                                 int64_t dim) {
    double taught[EXPONENT_MAX + 2], learnt[EXPONENT_MAX + 2], slopes[2];
    LinkProfile profile = {0, NAN, NAN, NAN};
    /* Nearly every link shows its exponent in the first few degrees, which are cheap. */
    for (int wanted = 4; wanted <= EXPONENT_MAX && !profile.information_exponent; wanted *= 8) {
        int degree = marginal_degree(marginal, wanted);
        if (!expand_link(teacher, 1, marginal, degree, taught)) return profile;
        if (student && !expand_link(&(Labels){.link = student}, 1, marginal, degree, learnt))
            return profile;
        profile.information_exponent =
            first_shared_degree(taught, student ? learnt : taught, degree);
    }
    if (!marginal_expect(marginal, slope_powers, student ? student : teacher->link, 2, slopes))
        return profile;
    profile.slope_energy = slopes[0];
    profile.slope_fourth = slopes[1];
    profile_set_dim(&profile, dim);
    return profile;
}

LinkProfile profile_link(const Labels *teacher, const Link *student, const Law *law) {
    const LinkProfile profile = profile_under(marginal_of(law), teacher, student, law->dim);
    return law->kind == LAW_STUDENT &&
                   (isnan(profile.slope_energy) || !profile.information_exponent)
               ? profile_under((Marginal){INFINITY}, teacher, student, law->dim)
               : profile;
}

planted_status profile_check(const LinkProfile *profile, planted_error *error) {
    if (isnan(profile->slope_energy))
        return BAD_CALL(error, "the link or its slope is undefined or too large on part of the "
                               "real line, so no step can be chosen for it; give " OPTION("step"));
    if (isfinite(profile->critical_step)) return PLANTED_OK;
    return profile->information_exponent
               ? BAD_CALL(error, "the link is flat between its jumps, so SGD has no slope to "
                                 "follow; fit a smooth link, such as tanh for sign")
               : BAD_CALL(error, "the link is constant, so labels say nothing about the direction");
}

Steps paper_steps(const LinkProfile *profile, int64_t dim) {
    /* d times the later step, for an exponent of 1, of 2, and above. A higher exponent has a weaker
     * drift, which bears less noise. The tests hold runs at these steps within 25% of the drift's
     * prediction. */
    static const double epsilons[] = {0.1, 0.05, 0.01};
    const int s = profile->information_exponent;
    const double d = (double)dim, epsilon = fmin(epsilons[smaller(s, COUNT_OF(epsilons)) - 1],
                                                 d * fastest_step(profile));
    return (Steps){s == 1   ? epsilon / d
                   : s == 2 ? epsilon / (d * fmax(1, log(d)))
                            : epsilon * pow(d, -s / 2.0),
                   epsilon / d};
}
