/* The rows as every part of a fit sees them: what is explained, its likelihood, and each row's
 * weight, offset and group. */
#ifndef PLANTED_REGRESSION_DATA_RESPONSE_H
#define PLANTED_REGRESSION_DATA_RESPONSE_H

#include "base/job.h"
#include "regression/family.h"
#include "table/design.h"

/* Rows of different groups are independent. */
typedef struct {
    const int32_t *of_row; /* from 0 to count - 1; NULL if each row is a group of its own */
    int32_t count;
    const int32_t *members, *starts; /* the rows by group, and where each group begins there */
} Groups;

typedef struct {
    const double *y;
    int64_t rows;
    Family family;
    const double *weights; /* with a mean of about 1; NULL if all are 1 */
    const double *offsets; /* added to the curve's value; NULL if all are 0 */
    Groups groups;
} Response;

static inline double weight_of(const Response *response, int64_t row) {
    return response->weights ? response->weights[row] : 1;
}

static inline double offset_of(const Response *response, int64_t row) {
    return response->offsets ? response->offsets[row] : 0;
}

/* Unweighted least squares, the common case. A loop that is INLINED for `as_plain` loses its
 * branches. */
#define INLINED static inline __attribute__((always_inline))

static inline bool is_plain(const Response *response) {
    return response->family == FAMILY_GAUSSIAN && !response->weights && !response->offsets;
}

static inline Response as_plain(const Response *response) {
    return (Response){response->y, response->rows, .family = FAMILY_GAUSSIAN};
}

/* A row under a fit. Its weight is in the score and in the information. */
typedef struct {
    double mean, score, information;
} RowFit;

static inline RowFit row_fit(const Response *response, int64_t row, double value) {
    const Family family = response->family;
    const double mean = family_mean(family, value + offset_of(response, row)),
                 weight = weight_of(response, row);
    return (RowFit){mean, weight * family_score(family, response->y[row], mean),
                    weight * family_weight(family, mean)};
}

static inline double pearson_residual(RowFit fit) {
    return fit.score / sqrt(fit.information);
}

static inline int64_t group_count(const Response *response) {
    return response->groups.of_row ? response->groups.count : response->rows;
}

static inline int64_t group_of(const Response *response, int64_t row) {
    return response->groups.of_row ? response->groups.of_row[row] : row;
}

static inline int64_t group_size(const Response *response, int64_t group) {
    const Groups *g = &response->groups;
    return g->of_row ? g->starts[group + 1] - g->starts[group] : 1;
}

static inline int64_t group_member(const Response *response, int64_t group, int64_t place) {
    const Groups *g = &response->groups;
    return g->of_row ? g->members[g->starts[group] + place] : group;
}

/* Takes over labels from 0 up to `bound`, and numbers them afresh by their first rows. */
planted_status groups_create(const Job *job, int32_t *labels, int64_t rows, int64_t bound,
                             Groups *groups);

/* Kish's effective number of groups, given their total weights. */
double effective_groups(const Response *response);

/* The degrees of freedom of an error that is estimated from the rows. */
double error_freedom(const Response *response, double parameters);

double response_mean(const Response *response);

/* The listed rows, or with NULL the same ones. */
planted_status response_take(const Job *job, const Response *from, const int64_t *rows,
                             int64_t count, Response *taken);

/* Settles FAMILY_AUTO, and fails if the family does not accept the design's target. */
planted_status choose_family(const Job *job, const Design *design, FamilyChoice choice,
                             Family *family);

#endif
