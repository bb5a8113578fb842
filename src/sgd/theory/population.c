#include "sgd/theory/population.h"

#include "special/fourier.h"
#include "special/gegenbauer.h"

enum { CIRCLE = 8 * FOURIER_TERMS, SMALL_CIRCLE = 512, RADIAL_NODES_MAX = 2000 };

/* An energy below this share of the link's is the quadrature's error, and is set to zero. Between
 * two links that error is not squared. */
static const double beta_floor = 1e-20, cross_floor = 1e-12;

/* A tail below this share of a series' energy is rounding: 1e-14, squared. */
static const double series_floor = 1e-28;

/* The relative accuracy of the drift of a kinked link, which is the hardest case. */
static const double drift_accuracy = 1e-7;

/* In this many dimensions or more, and up to this overlap, P_j(m) falls so quickly with j that the
 * Gegenbauer series is the better of the two. */
enum { GEGENBAUER_DIM_MIN = 100 };
static const double gegenbauer_overlap_max = 0.25;

bool hermite_coefficients(const Labels *link, double *coefficients) {
    double expansion[SPECTRUM_DEGREE + 2];
    if (!expand_link(link, 1, (Marginal){INFINITY}, SPECTRUM_DEGREE, expansion)) return false;
    COPY(coefficients, expansion, SPECTRUM_DEGREE + 1);
    return true;
}

/* The radius is sqrt(d) exp(w/2), with w a function of a variable u in which the density is smooth
 * and dies at both ends, so that the trapezoid rule converges exponentially. */
static double radial_log_density(const Law *law, double u, double *w) {
    const double d = (double)law->dim, v = law->freedom;
    if (law->kind == LAW_SPHERE) return *w = 0;
    *w = law->kind == LAW_BALL ? log1p(2 / d) - 2 * exp(u) / d : u;
    if (law->kind == LAW_BALL) return u - expm1(u);
    if (law->kind == LAW_GAUSSIAN) return d / 2 * (u - expm1(u));
    return d / 2 * u - (d + v) / 2 * log1p(d * expm1(u) / (d + v - 2));
}

static bool find_betas(const Labels *teacher, const Labels *student, Population *p) {
    const Law *law = &p->law;
    const double d = (double)law->dim,
                 width = law->kind == LAW_BALL
                             ? 1
                             : sqrt(2 / d + (law->kind == LAW_STUDENT ? 2 / law->freedom : 0));
    /* Three nodes to a standard deviation. The rule stops where the log of the weight has fallen
     * this far: further on the outer side, where the link grows, but less far for Student's law,
     * whose tail is too long to follow. */
    const double spacing = fmin(0.25, width / 3), inner_depth = 30,
                 outer_depth = law->kind == LAW_STUDENT ? 24 : 46;
    const int nodes = law->kind == LAW_SPHERE ? 1 : RADIAL_NODES_MAX;
    double total = 0, taught[SPECTRUM_DEGREE + 2], learnt[SPECTRUM_DEGREE + 2];
    for (int side = -1; side <= 1; side += 2)
        for (int node = side > 0; node < nodes; node++) {
            double w = 0;
            const double log_weight = radial_log_density(law, side * node * spacing, &w);
            if (log_weight < -(side < 0 ? inner_depth : outer_depth)) break;
            if (!expand_link(teacher, exp(w / 2), (Marginal){d}, SPECTRUM_DEGREE, taught) ||
                (student &&
                 !expand_link(student, exp(w / 2), (Marginal){d}, SPECTRUM_DEGREE, learnt)))
                return false;
            total += exp(log_weight);
            for (int j = 0; j <= SPECTRUM_DEGREE; j++)
                p->beta[j] += exp(log_weight) * taught[j] * (student ? learnt : taught)[j];
        }
    const double floor = (student ? cross_floor : beta_floor) * sqrt(p->energy * p->student_energy);
    for (int j = 0; j <= SPECTRUM_DEGREE; j++)
        p->beta[j] = fabs(p->beta[j]) > floor * total ? p->beta[j] / total : 0;
    return true;
}

/* `size` points on a circle, for the link's cosine series along it. */
typedef struct {
    int size;
    double complex *roots, *series, *student_series;
} Circle;

static Circle circle_create(const Job *job, int size) {
    const Circle circle = {size, NEW(job->scratch, double complex, size / 2),
                           NEW(job->scratch, double complex, size),
                           NEW(job->scratch, double complex, size)};
    if (circle.roots) fourier_roots(circle.roots, size);
    return circle;
}

/* Returns whether the series has died away well inside the circle's resolution. */
static bool expand_on_circle(const Labels *link, double radius, const Circle *circle,
                             double complex *series) {
    const int size = circle->size;
    for (int i = 0; i <= size / 2; i++)
        series[i] = series[(size - i) % size] =
            labels_mean(link, radius * (i == size / 2   ? -1
                                        : i == size / 4 ? 0
                                                        : creal(circle->roots[i])));
    fourier_transform(series, size, circle->roots);
    double head = 0, tail = 0;
    for (int k = 0; k < size / 4; k++) {
        head += square(creal(series[k]));
        tail += square(creal(series[k + size / 4]));
    }
    return tail <= series_floor * head;
}

static bool expand_both(const Labels *teacher, const Labels *student, double radius,
                        const Circle *circle) {
    const bool is_resolved = expand_on_circle(teacher, radius, circle, circle->series);
    return (!student || expand_on_circle(student, radius, circle, circle->student_series)) &&
           is_resolved;
}

/* The projection of x on a plane has a length r with r^2 = D (1 - exp(-2 e/(D - 2))), where e is a
 * standard exponential variable. The trapezoid rule runs over log e, from 2e-10 to 190. */
static planted_status find_fourier_terms(const Job *job, const Labels *teacher,
                                         const Labels *student, Population *p) {
    const double dim = marginal_of(&p->law).dim, spacing = 0.125;
    const Circle small = circle_create(job, SMALL_CIRCLE), large = circle_create(job, CIRCLE);
    TRY(job_memory(job));
    enum { FIRST_NODE = -180, LAST_NODE = 42 };
    for (int node = FIRST_NODE; node <= LAST_NODE; node++) {
        const double e = exp(node * spacing),
                     radius = sqrt(isinf(dim) ? 2 * e : -dim * expm1(-2 * e / (dim - 2)));
        const Circle *circle = expand_both(teacher, student, radius, &small) ? &small : &large;
        if (circle == &large) expand_both(teacher, student, radius, &large);
        const double complex *other = student ? circle->student_series : circle->series;
        for (int k = 1; k < smaller(FOURIER_TERMS, circle->size / 4); k++)
            p->fourier[k] += spacing * e * exp(-e) * creal(circle->series[k]) * creal(other[k]) *
                             square(2.0 / circle->size);
    }
    return PLANTED_OK;
}

static void energies_at(const void *context, double t, double *values) {
    const Labels *const *links = context;
    const double label = labels_mean(links[0], t),
                 fit = links[1] ? labels_mean(links[1], t) : label;
    values[0] = square(label);
    values[1] = square(fit);
    values[2] = square(fit - label);
}

planted_status population_create(const Job *job, const Labels *teacher, const Link *student,
                                 const Law *law, Population *population) {
    const Labels *other = student ? &(Labels){.link = student} : NULL;
    double energies[3] = {0};
    const bool exists = marginal_expect(marginal_of(law), energies_at,
                                        (const Labels *[]){teacher, other}, 3, energies);
    *population = (Population){*law, !student, energies[0], energies[1], .misfit = energies[2]};
    if (exists) TRY(find_fourier_terms(job, teacher, other, population));
    if (exists && isfinite(mean_of(population->fourier, FOURIER_TERMS)) &&
        find_betas(teacher, other, population))
        return PLANTED_OK;
    return BAD_CALL(job->error,
                    "the link's moments cannot be found under this law: the link is undefined "
                    "somewhere, or grows or oscillates too fast for the law's tails");
}

double population_loss(const Population *p, double overlap) {
    const double angle = acos(overlap);
    double loss = p->misfit;
    for (int k = 1; k < FOURIER_TERMS; k++)
        loss += 2 * p->fourier[k] * square(sin(k * angle / 2));
    return loss;
}

double population_drift(const Population *p, double overlap, double *noise) {
    const double across = (1 - overlap) * (1 + overlap);
    double sum = 0, size = 0;
    if (p->law.dim >= GEGENBAUER_DIM_MIN && fabs(overlap) <= gegenbauer_overlap_max) {
        double values[SPECTRUM_DEGREE + 1], slopes[SPECTRUM_DEGREE + 1];
        gegenbauer_all(SPECTRUM_DEGREE, (double)p->law.dim, overlap, values, slopes);
        for (int j = 1; j <= SPECTRUM_DEGREE; j++) {
            sum += 2 * p->beta[j] * slopes[j];
            size += 2 * fabs(p->beta[j] * slopes[j]);
        }
    } else { /* sin k t / sin t is Chebyshev's U_(k-1) */
        double u = 1, before = 0;
        for (int k = 1; k < FOURIER_TERMS; k++) {
            const double next = 2 * overlap * u - before;
            sum += k * p->fourier[k] * u;
            size += k * fabs(p->fourier[k]);
            before = u;
            u = next;
        }
    }
    if (noise) *noise = drift_accuracy * size;
    return across * sum;
}

double population_basin_edge(const Population *p) {
    enum { POINTS = 2000, BISECTIONS = 60 };
    if (p->law.kind == LAW_GAUSSIAN && p->is_matched)
        return 0; /* a power series with positive terms */
    /* Zeros lie at the scale 1/sqrt(d), so the scan is even in the logarithm, and ends at a
     * thousandth of that. */
    const double ratio = pow(1e-3 / sqrt((double)p->law.dim), 1.0 / POINTS);
    double above = 1;
    for (int i = 1; i <= POINTS; i++) {
        double below = pow(ratio, i), noise = 0;
        const double drift = population_drift(p, below, &noise);
        if (drift > 0) above = below;
        if (drift >= -noise) continue;
        for (int halving = 0; halving < BISECTIONS; halving++) {
            const double middle = (above + below) / 2;
            if (population_drift(p, middle, NULL) > 0)
                above = middle;
            else
                below = middle;
        }
        return above;
    }
    return 0;
}
