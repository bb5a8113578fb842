#include "regression/search/message_passing.h"

#include "linalg/vectors.h"
#include "regression/data/ranks.h"
#include "regression/search/moments.h"

/* The index is integrated over a grid, and the ranks are put in bins. */
enum { POINTS = 120, BINS = 48 };
static const double reach = 4, spacing = 2 * reach / (POINTS - 1);

/* Budgets. The messages stop once so little of the index's variance is left that Newton's method
 * can finish. */
enum { ROUNDS_MAX = 80 };
static const double damping = 0.7, known_variance = 0.03;

/* The spectral start is trusted this far, and the ranks at first stray by so much. */
static const double first_cosine = 0.3, first_scatter = 0.15;

/* Below the threshold of weak recovery the optimal weights have a pole, so they are those of a
 * table with this many times the rows that it takes. */
static const double threshold_ratio_min = 1.2;

/* The law of a row's bin, given its index. */
typedef struct {
    double levels[POINTS]; /* the link's rank at each point, from 0 to 1 */
    double centers[BINS], counts[BINS];
    double likelihoods[BINS][POINTS];
    int *bins;
} Channel;

typedef struct {
    double mean, second; /* moments of the index */
    double scatter;      /* the expected squared gap between the rank and its level */
} Posterior;

static double point_at(int k) {
    return -reach + k * spacing;
}

static void set_levels(const Link *link, int sign, Channel *c) {
    double values[POINTS], masses[POINTS], total = 0;
    for (int k = 0; k < POINTS; k++) {
        values[k] = sign * (link ? link_at(link, point_at(k), NULL) : fabs(point_at(k)));
        total += masses[k] = exp(-square(point_at(k)) / 2);
    }
    for (int k = 0; k < POINTS; k++)
        for (int other = 0; other < POINTS; other++) {
            const double gap = values[k] - values[other];
            const bool is_tie = !(fabs(gap) > 1e-9 * fabs(values[k]));
            c->levels[k] += masses[other] / total * (is_tie ? 0.5 : gap > 0);
        }
}

static void set_scatter(double scatter, Channel *c) {
    const double floor = 1e-12, variance = fmax(scatter, square(1.0 / BINS));
    for (int k = 0; k < POINTS; k++) {
        double total = 0;
        for (int b = 0; b < BINS; b++) {
            c->likelihoods[b][k] =
                floor + exp(-square(c->centers[b] - c->levels[k]) / variance / 2);
            total += c->counts[b] * c->likelihoods[b][k];
        }
        for (int b = 0; b < BINS; b++)
            c->likelihoods[b][k] /= total;
    }
}

static planted_status open_channel(const Sample *s, const Link *link, int sign, Channel *c) {
    const int64_t n = s->response.rows;
    const double *ranks = ranks_of(s->job->scratch, s->response.y, n);
    c->bins = NEW(s->job->scratch, int, n);
    TRY(job_memory(s->job));
    for (int64_t i = 0; i < n; i++) {
        const double level = (ranks[i] + 0.5) / (double)n;
        const int b = c->bins[i] = (int)(level * BINS);
        c->centers[b] += (level - c->centers[b]) / ++c->counts[b];
    }
    set_levels(link, sign, c);
    set_scatter(square(first_scatter), c);
    return PLANTED_OK;
}

/* Under a normal belief about the index. Each point's density is the last one's times a ratio that
 * itself changes by a constant factor, so a row costs two exponentials. */
static Posterior posterior_of(const Channel *c, int bin, double mean, double variance) {
    const double center = clamp(mean, -reach, reach), window = 4.5 * sqrt(variance),
                 decay = exp(-square(spacing) / variance);
    const int first = (int)fmax(0, (center - window + reach) / spacing),
              last = (int)fmin(POINTS - 1, (center + window + reach) / spacing + 1);
    double density = 1, mass = 0,
           ratio = exp(-spacing * (point_at(first) - center + spacing / 2) / variance);
    Posterior p = {0};
    for (int k = first; k <= last; k++, density *= ratio, ratio *= decay) {
        const double weight = density * c->likelihoods[bin][k];
        mass += weight;
        p.mean += weight * point_at(k);
        p.second += weight * square(point_at(k));
        p.scatter += weight * square(c->centers[bin] - c->levels[k]);
    }
    return (Posterior){p.mean / mass, p.second / mass, p.scatter / mass};
}

/* The top eigenvector of the rows' second moment, each weighted by (e - 1) / (e + sqrt(alpha /
 * alpha_c) - 1). There e is E[t^2 | y], alpha the rows for each component, and 1 / alpha_c the
 * variance of e. */
static planted_status spectral_start(const Sample *s, const Channel *c, double *direction) {
    const int64_t n = s->response.rows, r = s->x.rank;
    double *weights = NEW(s->job->scratch, double, n), *matrix = NEW(s->job->scratch, double, r *r),
           *vectors = NEW(s->job->scratch, double, 2 * r), energies[BINS], spread = 0, extremes[2];
    TRY(job_memory(s->job));
    for (int b = 0; b < BINS; b++) {
        energies[b] = posterior_of(c, b, 0, 1).second;
        spread += c->counts[b] * square(energies[b] - 1);
    }
    const double shift = sqrt(fmax(threshold_ratio_min, spread / (double)r)) - 1;
    for (int64_t i = 0; i < n; i++)
        weights[i] = (energies[c->bins[i]] - 1) / (energies[c->bins[i]] + shift);
    TRY(second_moment(s, weights, INFINITY, matrix));
    for (int64_t i = 0; i < r * r; i++)
        matrix[i] *= sqrt(s->x.variances[i / r] * s->x.variances[i % r]);
    TRY(extreme_eigenvectors(s, matrix, vectors, extremes));
    for (int64_t k = 0; k < r; k++)
        direction[k] = vectors[k] * sqrt(s->x.variances[k]);
    normalise(direction, r);
    return PLANTED_OK;
}

typedef struct {
    const Sample *sample;
    Channel channel;
    double *means, variance;   /* what the other rows say of each row's index */
    double *fields, precision; /* what its own response says: a mean times a precision */
    float *narrowed, *index;
} Messages;

static void project(const Messages *m, const double *direction) {
    const Rows rows = sample_rows(m->sample);
    narrow(m->narrowed, direction, rows.width);
    kernels()->dot_rows(&rows, NULL, m->narrowed, m->index);
}

/* The scatter is learned on the way, by expectation-maximisation. */
static void hear_responses(Messages *m) {
    const int64_t n = m->sample->response.rows;
    const double left_min = 0.02; /* of the variance, so that the precision stays finite */
    double information = 0, scatter = 0;
    for (int64_t i = 0; i < n; i++) {
        const Posterior p = posterior_of(&m->channel, m->channel.bins[i], m->means[i], m->variance);
        m->fields[i] = (p.mean - m->means[i]) / m->variance;
        information += square(m->fields[i]) / (double)n;
        scatter += p.scatter / (double)n;
    }
    const double left = fmax(left_min, 1 - m->variance * information);
    for (int64_t i = 0; i < n; i++)
        m->fields[i] = (m->fields[i] + information * m->means[i]) / left;
    m->precision = information / left;
    set_scatter(scatter, &m->channel);
}

/* The components are uncorrelated, so the ridge regression has a closed form. Centring
 * took the index's mean out of them, so that is one more unknown, with a variance of 1 / n. */
static void pool_rows(Messages *m, double *direction) {
    const Sample *s = m->sample;
    const int64_t n = s->response.rows, r = s->x.rank;
    const double total = mean_of(s->x.variances, r) * (double)r;
    double left = 1 / ((double)n * (1 + m->precision));
    const double shift = left * (double)n * mean_of(m->fields, n);
    sample_moment(s, m->fields, 0, direction);
    for (int64_t k = 0; k < r; k++) {
        const double variance = 1 / (total / s->x.variances[k] + (double)n * m->precision);
        direction[k] *= variance;
        left += variance;
    }
    project(m, direction);
    const double variance = 1 / fmax(1, 1 / left - m->precision);
    for (int64_t i = 0; i < n; i++)
        m->means[i] +=
            damping * (variance * ((m->index[i] + shift) / left - m->fields[i]) - m->means[i]);
    m->variance += damping * (variance - m->variance);
}

planted_status pass_messages(const Sample *s, const Link *link, int sign, double *direction) {
    Arena *arena = s->job->scratch;
    const ArenaBlock *mark = arena->newest;
    const int64_t n = s->response.rows;
    Messages m = {s,
                  .means = NEW(arena, double, n),
                  1 - square(first_cosine),
                  NEW(arena, double, n),
                  .narrowed = NEW(arena, float, s->x.rank),
                  NEW(arena, float, n)};
    TRY(open_channel(s, link, sign, &m.channel));
    TRY(spectral_start(s, &m.channel, direction));
    project(&m, direction);
    for (int64_t i = 0; i < n; i++)
        m.means[i] = first_cosine * m.index[i];
    for (int round = 0; round < ROUNDS_MAX && m.variance > known_variance; round++) {
        hear_responses(&m);
        pool_rows(&m, direction);
    }
    if (normalise(direction, s->x.rank) == 0) direction[0] = 1;
    arena_rewind(arena, mark);
    return job_progress(s->job, "searching", 1);
}
