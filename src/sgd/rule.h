/* An update rule: theta <- normalise(theta - step g (x - a theta)), averaged over a batch. The
 * number g depends on a sample only through a = x . theta, its label, and r2 = |x|^2 - a^2. */
#ifndef PLANTED_SGD_RULE_H
#define PLANTED_SGD_RULE_H

#include "base/job.h"
#include "sgd/link_profile.h"
#include "sgd/schemas.h"

/* The options of model.def and of rule.def, which several jobs have. */
typedef struct {
    const char *link, *student, *label_transform;
    double label_noise;
} ModelRequest;

typedef struct {
    bool has_loss, reuse;
    Loss loss;
    int64_t batch;
    double look_ahead, step, later_step; /* NaN unless they are given */
    const char *smoothing, *schedule;
    StepRule step_rule;
} RuleRequest;

#define MODEL_REQUEST(o) \
    ((ModelRequest){(o)->link, (o)->student, (o)->label_transform, (o)->label_noise})
#define RULE_REQUEST(o)                                                                            \
    ((RuleRequest){(o)->given.loss, (o)->reuse, (o)->loss, (o)->batch, (o)->look_ahead, (o)->step, \
                   (o)->later_step, (o)->smoothing, (o)->schedule, (o)->step_rule})

static inline RuleRequest plain_rule_request(double step) {
    return (RuleRequest){.batch = 1, .look_ahead = NAN, .step = step, .later_step = NAN};
}

/* It points into itself, so it must not move. */
typedef struct {
    RuleRequest request;
    Link teacher, student, transform, schedule;
    Labels labels;
    const char *model_name; /* for a memo: the same for the same labels, student and marginal */
    LinkProfile profile;
    bool is_matched; /* the student is the mean label */
    bool is_even;    /* the loss is the same at theta and -theta */
    bool correlates;
    double look_ahead;   /* 0 without reuse */
    Smoothing smoothing; /* no nodes without it */
} Rule;

planted_status rule_parse(const Job *job, ModelRequest model, RuleRequest request, const Law *law,
                          Rule *rule);

static inline bool rule_uses_length(const Rule *rule) {
    return rule->look_ahead > 0 || rule->smoothing.count > 0;
}

/* Whether g is that of the square loss on one use of a sample. */
static inline bool rule_is_square(const Rule *rule) {
    return !rule->correlates && !rule_uses_length(rule);
}

/* The critical step of a batch; NaN for a rule that has none in closed form. */
static inline double rule_critical_step(const Rule *rule) {
    return rule_is_square(rule) ? rule->profile.critical_step * (double)rule->request.batch : NAN;
}

/* The schedule's factor on step number t, from 0. */
static inline double rule_factor(const Rule *rule, double t) {
    return rule->request.schedule ? link_at(&rule->schedule, t, NULL) : 1;
}

/* The student at an index. */
typedef struct {
    double index, value, slope;
} StudentAt;

StudentAt student_at(const Rule *rule, double index);

/* g for one use of a sample, without smoothing. */
static inline double loss_slope(const Rule *rule, StudentAt at, double label) {
    return 2 * ((rule->correlates ? 0 : at.value) - label) * at.slope;
}

/* g, in double precision. */
double rule_gradient(const Rule *rule, StudentAt at, double label, double tangent_energy);

#endif
