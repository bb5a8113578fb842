#include "sgd/rule.h"

#include "base/numbers.h"
#include "base/text.h"
#include "special/smooth_rules.h"

/* Arnaboldi and others look ahead by a step of order 1/d. This many times it moves the index by
 * half of g, since r2 is about d. */
static const double usual_look_ahead = 0.5;

/* A polynomial's average is exact. Any other link gets this many nodes. */
enum { SMOOTHING_NODES = 16 };
_Static_assert((int)SMOOTHING_NODES_MAX <= (int)RULE_NODES_MAX, "every polynomial has its rule");

/* The usual radius d^(1/4), at the largest dimension. */
static const double smoothing_max = 1e3;

/* Gauss's rule for one coordinate of a uniform unit vector in the tangent space. The weights carry
 * (1 + lambda^2)^((k - 1)/2), which keeps the drift of exponent k at its usual size. */
static planted_status set_smoothing(double lambda, int64_t dim, Rule *rule, planted_error *error) {
    Smoothing *s = &rule->smoothing;
    const double degree = link_degree(&rule->student) * (rule->correlates ? 1 : 2),
                 tangent_dim = (double)(dim - 1);
    const int count = dim == 2                           ? 2
                      : degree < 2 * SMOOTHING_NODES_MAX ? (int)degree / 2 + 1
                                                         : SMOOTHING_NODES;
    Nodes nodes;
    if (!gauss_rule((Marginal){tangent_dim}, count, &nodes)) return NO_MEMORY(error);
    s->count = count;
    s->shrink = 1 / hypot(1, lambda);
    rescale(COPY(s->offsets, nodes.at, count), lambda / sqrt(tangent_dim), count);
    rescale(COPY(s->weights, nodes.weights, count),
            pow(s->shrink, 1 - fmax(1, rule->profile.information_exponent)), count);
    return PLANTED_OK;
}

static planted_status parse_smoothing(const char *text, int64_t dim, Rule *rule,
                                      planted_error *error) {
    const char *end = "";
    const double lambda = text_is(text, "auto") ? pow((double)dim, 0.25) : text_number(text, &end);
    if (end == text || *end || !(lambda >= 0 && lambda <= smoothing_max))
        return BAD_CALL(error,
                        OPTION("smoothing") " takes auto, or a number from 0 to %g; got '%s'",
                        smoothing_max, text);
    return lambda > 0 ? set_smoothing(lambda, dim, rule, error) : PLANTED_OK;
}

static planted_status parse_links(ModelRequest model, int64_t dim, Rule *rule,
                                  planted_error *error) {
    TRY(link_parse(model.link, dim, &rule->teacher, error));
    TRY(link_parse(model.student ? model.student : model.link, dim, &rule->student, error));
    if (model.label_transform)
        TRY(error_context(link_parse(model.label_transform, dim, &rule->transform, error), error,
                          OPTION("label-transform")));
    if (rule->request.schedule)
        TRY(error_context(link_parse(rule->request.schedule, dim, &rule->schedule, error), error,
                          OPTION("schedule")));
    return PLANTED_OK;
}

static const char *name_model(ModelRequest model, const Law *law, Arena *arena) {
    const char *student = model.student ? model.student : "",
               *transform = model.label_transform ? model.label_transform : "";
    const bool uses_dim =
        link_uses_dim(model.link) || link_uses_dim(student) || link_uses_dim(transform);
    return arena_print(arena, "%s|%s|%s|%a|%a|%" PRId64, model.link, student, transform,
                       model.label_noise, marginal_of(law).dim, uses_dim ? law->dim : 0);
}

static planted_status set_profile(const Job *job, const Law *law, Rule *rule) {
    LinkProfile *profile = &rule->profile;
    Memo *memo = job->options->sweep_memo;
    if (!memo_recall(memo, rule->model_name, profile, sizeof *profile)) {
        *profile = profile_link(&rule->labels, rule->is_matched ? NULL : &rule->student, law);
        TRY(memo_keep(memo, rule->model_name, profile, sizeof *profile, job->error));
    }
    profile_set_dim(profile, law->dim);
    return PLANTED_OK;
}

planted_status rule_parse(const Job *job, ModelRequest model, RuleRequest request, const Law *law,
                          Rule *rule) {
    planted_error *error = job->error;
    if (!isnan(request.look_ahead) && !request.reuse)
        return BAD_CALL(error, OPTION("look-ahead") " applies only with " OPTION("reuse true"));
    if (!isnan(request.step) && request.step_rule != STEPS_AUTO)
        return BAD_CALL(error, "give either " OPTION("step") " or " OPTION("step-rule"));
    *rule = (Rule){.request = request,
                   .model_name = name_model(model, law, job->scratch),
                   .is_matched = !model.student && !model.label_transform,
                   .correlates =
                       request.has_loss ? request.loss == LOSS_CORRELATION : !!request.smoothing};
    TRY(job_memory(job));
    if (request.reuse)
        rule->look_ahead =
            isnan(request.look_ahead) ? usual_look_ahead / (double)law->dim : request.look_ahead;
    TRY(parse_links(model, law->dim, rule, error));
    labels_init(&rule->labels, &rule->teacher, model.label_transform ? &rule->transform : NULL,
                model.label_noise);
    TRY(set_profile(job, law, rule));
    rule->is_even =
        labels_are_even(&rule->labels) || labels_are_even(&(Labels){.link = &rule->student});
    return request.smoothing ? parse_smoothing(request.smoothing, law->dim, rule, error)
                             : PLANTED_OK;
}

StudentAt student_at(const Rule *rule, double index) {
    StudentAt at = {.index = index};
    at.value = link_at(&rule->student, index, &at.slope);
    return at;
}

static double first_gradient(const Rule *rule, StudentAt at, double label, double tangent_energy) {
    const Smoothing *s = &rule->smoothing;
    if (s->count == 0) return loss_slope(rule, at, label);
    const double r = sqrt(tangent_energy);
    double sum = 0;
    for (int i = 0; i < s->count; i++)
        sum +=
            s->weights[i] * (1 - s->offsets[i] * at.index / r) *
            loss_slope(rule, student_at(rule, (at.index + s->offsets[i] * r) * s->shrink), label);
    return sum;
}

double rule_gradient(const Rule *rule, StudentAt at, double label, double tangent_energy) {
    const double g = first_gradient(rule, at, label, tangent_energy);
    if (rule->look_ahead == 0) return g;
    return first_gradient(rule, student_at(rule, at.index - rule->look_ahead * g * tangent_energy),
                          label, tangent_energy);
}
