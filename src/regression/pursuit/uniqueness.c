#include "regression/pursuit/uniqueness.h"

#include "base/order.h"

/* Leaving out one fold in five moves a direction by a quarter of its variance, so this squared sine
 * stands for an error of about 30 degrees, where a single index loses its intervals too. */
static const double fold_sine_max = 0.075;

/* By convention, a curve is a polynomial if that leaves under this share of its variance. */
static const double polynomial_share = 0.02;

/* Terms that cancel over half of their variance stand for an interaction: the difference of one
 * curve along two close directions is a product. */
static const double surviving_share_min = 0.5;

/* 1 for a line, 2 for a parabola, and otherwise 3, under a normal law on the index. */
static int degree_of(const Curve *curve) {
    enum { POINTS = 80 };
    const double reach = 4;
    double moments[3] = {0}, energy = 0, mass = 0;
    for (int i = -POINTS; i <= POINTS; i++) {
        const double t = reach * i / POINTS, weight = exp(-t * t / 2),
                     value = curve_at(curve, t).value;
        mass += weight;
        energy += weight * square(value);
        add_scaled(moments, weight * value, (const double[]){1, t, (t * t - 1) / sqrt(2)}, 3);
    }
    const double variance = energy - square(moments[0]) / mass;
    double left = variance;
    for (int degree = 1; degree <= 2; degree++) {
        left -= square(moments[degree]) / mass;
        if (left <= polynomial_share * variance) return degree;
    }
    return 3;
}

/* The worst squared sine between a direction of the whole and the fold's span, and between one and
 * the fold's nearest direction. */
static void compare_with(const Sum *whole, const Sum *fold, double *direction, double *of_span,
                         double *of_terms) {
    const int64_t r = sum_rank(whole);
    *of_span = *of_terms = 0;
    for (int m = 0; m < whole->ridge_count; m++) {
        double inside[SPAN_MAX] = {0}, nearest = 0;
        term_direction(whole, m, direction);
        for (int k = 0; k < fold->indices; k++)
            inside[k] = dot(direction, fold->span + k * r, r);
        for (int other = 0; other < fold->ridge_count; other++)
            nearest = fmax(nearest, square(dot(inside, fold->terms[other].mixture, fold->indices)));
        *of_span = fmax(*of_span, 1 - dot(inside, inside, fold->indices));
        *of_terms = fmax(*of_terms, 1 - nearest);
    }
}

/* Sums of lines and parabolas can be written along other directions (Pinkus, 2015). */
static Uniqueness by_shape(const Terms *terms) {
    const Sum *sum = terms->sum;
    int lines = 0, parabolas = 0;
    for (int m = 0; m < sum->ridge_count; m++) {
        lines += degree_of(&sum->terms[m].curve) == 1;
        parabolas += degree_of(&sum->terms[m].curve) == 2;
    }
    if (lines > 1 || (lines && sum->term_count > sum->ridge_count))
        return (Uniqueness){UNIQUE_PREDICTIONS,
                            "a straight term can trade its weights with the other terms"};
    if (sum->term_count > sum->ridge_count && terms->surviving_share < surviving_share_min)
        return (Uniqueness){UNIQUE_PREDICTIONS, "the terms largely cancel one another"};
    if (sum->ridge_count > sum->indices || parabolas > 1 ||
        (sum->indices > 1 && terms->surviving_share < surviving_share_min))
        return (Uniqueness){UNIQUE_SPAN,
                            "the indices interact, and other mixtures of them would do "
                            "as well"};
    if (lines && sum->indices > 1)
        return (Uniqueness){UNIQUE_SPAN, "a straight term can take in any part of another index"};
    return (Uniqueness){.part = UNIQUE_DIRECTIONS};
}

planted_status judge_uniqueness(const Pursuit *p, const Terms *terms, Uniqueness *u) {
    const Sum *sum = p->sum;
    double *direction = NEW(sum_job(sum)->scratch, double, sum_rank(sum)), of_span[FOLDS] = {0},
           of_terms[FOLDS] = {0};
    int count = 0;
    TRY(job_memory(sum_job(sum)));
    for (int fold = 0; fold < p->folds; fold++) {
        if (fold == p->start && p->folds > 1) continue;
        compare_with(sum, p->trials[p->chosen].folds[fold], direction, of_span + count,
                     of_terms + count);
        count++;
    }
    *u = by_shape(terms);
    if (quickselect(of_span, count, count / 2) > fold_sine_max)
        *u = (Uniqueness){UNIQUE_PREDICTIONS, "the folds found other directions"};
    else if (u->part == UNIQUE_DIRECTIONS &&
             quickselect(of_terms, count, count / 2) > fold_sine_max)
        *u = (Uniqueness){UNIQUE_SPAN, "the folds found other directions within it"};
    return PLANTED_OK;
}
