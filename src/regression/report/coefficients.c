#include "regression/report/coefficients.h"

#include "regression/pursuit/sum_effects.h"
#include "special/tails.h"

/* Each tail of a 95% interval. */
static const double interval_tail = 0.025;

/* The terms that a warning names. */
enum { NAMED_MAX = 3 };

typedef struct {
    const Regression *regression;
    const Assessment *assessment;
    double quantile;
    double *values, *errors, *steps; /* workspace, with an entry for each term and one more */
} Reporter;

typedef struct {
    const VectorKey *value, *error, *lower, *upper; /* the last two may be NULL */
    double limit;                                   /* that no end of an interval passes */
} Keys;

static Inference inference_unless(const Reporter *p, const char *withheld) {
    const Regression *r = p->regression;
    return (Inference){r->design, &r->data, r->estimate,
                       p->assessment && !withheld ? &p->assessment->robust : NULL};
}

static planted_status report_run(const Reporter *p, const Inference *f, Keys keys, int64_t first,
                                 int64_t count) {
    const Job *job = p->regression->job;
    const double *values = p->values + first, *errors = p->errors + first;
    result_vector(job->result, keys.value, values, count);
    if (p->assessment && !f->covariance) result_withhold(job->result, keys.error);
    if (f->covariance) result_vector(job->result, keys.error, errors, count);
    if (!f->covariance || !keys.lower) return PLANTED_OK;
    double *lower = result_new_vector(job->result, keys.lower, count),
           *upper = result_new_vector(job->result, keys.upper, count);
    TRY(job_memory(job));
    for (int64_t j = 0; j < count; j++) {
        lower[j] = clamp(values[j] - p->quantile * errors[j], -keys.limit, keys.limit);
        upper[j] = clamp(values[j] + p->quantile * errors[j], -keys.limit, keys.limit);
    }
    return PLANTED_OK;
}

static void blank_unsupported(const Reporter *p) {
    for (int64_t j = 0; j < p->regression->design->width; j++)
        if (p->regression->supports[j] != SUPPORTED) p->errors[j] = NAN;
}

/* A column's own curve is least sure at its ends, often across a gap. With this share of the rows
 * at one end, that slope is much of the mean effect. */
static const double heap_share = 0.1;

static bool is_heaped(const Design *design, const Term *term) {
    int64_t lowest = 0, highest = 0;
    for (int64_t i = 0; i < design->rows; i++) {
        lowest += term_value(term, design->table_rows[i]) == term->low;
        highest += term_value(term, design->table_rows[i]) == term->high;
    }
    return (double)larger(lowest, highest) > heap_share * (double)design->rows;
}

static void blank_heaped(const Reporter *p) {
    const Regression *r = p->regression;
    for (int m = r->sum->ridge_count; m < r->sum->term_count; m++) {
        const Term *term = r->design->terms + r->sum->terms[m].column;
        if (r->sum->terms[m].freedom < LINE_FREEDOM || !is_heaped(r->design, term)) continue;
        p->errors[r->sum->terms[m].column] = NAN;
        result_warn(r->job->result,
                    "there is no interval for '%s': many rows sit at an end of its curve, where "
                    "the slope is a guess; read the curve instead",
                    term->name);
    }
}

static planted_status report_direction(const Reporter *p, const char *withheld) {
    const Design *design = p->regression->design;
    const Inference f = inference_unless(p, withheld);
    const Keys keys[] = {
        {&index_keys.direction, &index_keys.std_error, &index_keys.lower, &index_keys.upper, 1},
        {&index_keys.direction_per_sd, &index_keys.std_error_per_sd, &index_keys.lower_per_sd,
         &index_keys.upper_per_sd, 1}};
    for (int per_sd = 0; per_sd < 2; per_sd++) {
        if (p->regression->sum) {
            result_withhold(p->regression->job->result, keys[per_sd].error);
            continue;
        }
        TRY(unit_direction(&f, per_sd, p->values, p->errors));
        TRY(report_run(p, &f, keys[per_sd], 0, design->width - design->linear_width));
    }
    return PLANTED_OK;
}

static planted_status report_marginal(const Reporter *p, const char *withheld) {
    const Regression *r = p->regression;
    const int64_t q = r->design->linear_width, count = r->design->width - q;
    const Inference f = inference_unless(p, withheld);
    const Effects out = {ZERO(p->values, q + count), p->errors, p->steps};
    TRY(r->sum ? sum_marginal_effects(&f, r->sum, &r->extension->symmetrised, out)
               : marginal_effects(&f, out));
    blank_unsupported(p);
    if (r->sum && f.covariance) blank_heaped(p);
    result_vector(r->job->result, &index_keys.marginal_step, p->steps + q, count);
    TRY(report_run(p, &f,
                   (Keys){&index_keys.marginal_effect, &index_keys.marginal_std_error,
                          &index_keys.marginal_lower, &index_keys.marginal_upper, INFINITY},
                   q, count));
    if (q == 0) return PLANTED_OK;
    result_vector(r->job->result, &index_keys.linear_marginal_step, p->steps, q);
    return report_run(
        p, &f,
        (Keys){&index_keys.linear_marginal_effect, &index_keys.linear_marginal_std_error,
               &index_keys.linear_marginal_lower, &index_keys.linear_marginal_upper, INFINITY},
        0, q);
}

static void report_ratios(planted_result *result, const VectorKey *from, const VectorKey *to) {
    int64_t count = 0;
    const double *logarithms = vector_in(result, from, &count);
    double *ratios = logarithms ? result_new_vector(result, to, count) : NULL;
    for (int64_t j = 0; ratios && j < count; j++)
        ratios[j] = exp(logarithms[j]);
}

static planted_status report_linear_terms(const Reporter *p, const Inference *f) {
    const Regression *r = p->regression;
    planted_result *result = r->job->result;
    const int64_t q = r->design->linear_width;
    for (int64_t j = 0; j < q; j++)
        result_append(result, &index_keys.linear_columns, "%s", r->design->terms[j].name);
    result_text(result, &index_keys.linear_measure, family_traits(r->family).effect);
    TRY(report_run(p, f,
                   (Keys){&index_keys.linear_effect, &index_keys.linear_std_error,
                          &index_keys.linear_lower, &index_keys.linear_upper, INFINITY},
                   0, q));
    double *p_values =
        f->covariance ? result_new_vector(result, &index_keys.linear_p_value, q) : NULL;
    for (int64_t j = 0; p_values && j < q; j++)
        p_values[j] = p->errors[j] > 0
                          ? student_tails(p->values[j] / p->errors[j], p->assessment->freedom)
                          : NAN;
    if (family_traits(r->family).is_least_squares) return PLANTED_OK;
    report_ratios(result, &index_keys.linear_effect, &index_keys.linear_ratio);
    report_ratios(result, &index_keys.linear_lower, &index_keys.linear_ratio_lower);
    report_ratios(result, &index_keys.linear_upper, &index_keys.linear_ratio_upper);
    return PLANTED_OK;
}

static planted_status report_slopes(const Reporter *p, const char *withheld) {
    const Regression *r = p->regression;
    const int64_t q = r->design->linear_width, width = r->design->width;
    const Inference f = inference_unless(p, withheld);
    TRY(r->sum ? sum_linear_coefficients(&f, r->sum, p->values, p->errors)
               : linear_coefficients(&f, p->values, p->errors));
    blank_unsupported(p);
    if (q > 0) TRY(report_linear_terms(p, &f));
    if (r->sum || !smooth_of(r->estimate)->curve.is_line) return PLANTED_OK;
    result_number(r->job->result, &index_keys.intercept, p->values[width]);
    result_number(r->job->result, &index_keys.intercept_std_error,
                  f.covariance ? p->errors[width] : NAN);
    return report_run(p, &f,
                      (Keys){&index_keys.coefficient, .error = &index_keys.coefficient_std_error},
                      q, width - q);
}

static void warn_of_unsupported(const Regression *r, Support support, const char *reason) {
    const char *names = "";
    int64_t count = 0;
    for (int64_t j = 0; names && j < r->design->width; j++)
        if (r->supports[j] == support && count++ < NAMED_MAX)
            names = arena_print(r->job->scratch, "%s%s'%s'", names, *names ? ", " : "",
                                r->design->terms[j].name);
    if (names && count)
        result_warn(r->job->result,
                    "there is no interval for %s%s: %s; merge it with another level", names,
                    count > NAMED_MAX ? " and others" : "", reason);
}

static void explain_withheld(const Regression *r, const Assessment *a) {
    planted_result *result = r->job->result;
    if (a->direction_withheld) {
        result_text(result, &index_keys.std_error_withheld, a->direction_withheld);
        if (a->marginal_withheld || !r->sum)
            result_warn(result, "%s are withheld: %s",
                        a->marginal_withheld ? "standard errors"
                                             : "the direction's standard errors",
                        a->direction_withheld);
    }
    if (a->marginal_withheld)
        result_text(result, &index_keys.marginal_withheld, a->marginal_withheld);
    if (a->linear_withheld && r->design->linear_width)
        result_text(result, &index_keys.linear_withheld, a->linear_withheld);
    if (a->linear_withheld) return;
    warn_of_unsupported(r, SEPARATED, "at one level of the column, the outcome never varies");
    warn_of_unsupported(r, IN_ONE_GROUP,
                        r->sample.response.groups.of_row ? "a level of the column lies in one group"
                                                         : "a level of the column has one row");
}

static planted_status report_covariance(const Reporter *p) {
    const Regression *r = p->regression;
    const Inference f = inference_unless(p, NULL);
    result_number(r->job->result, &index_keys.error_freedom, p->assessment->freedom);
    if (!index_options(r->job->options)->with_covariance || r->sum || !f.covariance->matrix)
        return PLANTED_OK;
    double *matrix = result_new_matrix(r->job->result, &index_keys.covariance, PLANTED_FLOAT64,
                                       r->design->width, r->design->width);
    TRY(job_memory(r->job));
    return joint_covariance(&f, matrix);
}

planted_status report_coefficients(const Regression *r, const Assessment *a) {
    const int64_t count = r->design->width + 1;
    const Reporter p = {r,
                        a,
                        a ? student_quantile(interval_tail, a->freedom) : NAN,
                        NEW(r->job->scratch, double, count),
                        NEW(r->job->scratch, double, count),
                        NEW(r->job->scratch, double, count)};
    TRY(job_memory(r->job));
    if (a) explain_withheld(r, a);
    if (a) TRY(report_covariance(&p));
    TRY(report_marginal(&p, a ? a->marginal_withheld : NULL));
    TRY(report_slopes(&p, a ? a->linear_withheld : NULL));
    return report_direction(&p, a ? a->direction_withheld : NULL);
}
