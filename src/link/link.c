#include "link/link.h"

#include "base/numbers.h"
#include "base/text.h"
#include "link/expression.h"
#include "special/marginal.h"

#include <stdlib.h>

static void begin_series(Link *link, int degree) {
    *link = (Link){.step_count = 1, .steps = {{.operation = LINK_SERIES}}, .degree = degree};
    link->series[degree].coefficient = 1;
}

/* Of one coordinate of the sphere of radius sqrt(dim), or of the Gaussian if that is infinite. */
static void use_orthonormal_basis(Link *link, double dim) {
    for (int j = 0; j <= link->degree; j++) {
        link->series[j].rise = 1 / marginal_recurrence((Marginal){dim}, j + 1);
        link->series[j].fall = marginal_recurrence((Marginal){dim}, j) * link->series[j].rise;
    }
}

static planted_status parse_degree(const char *digits, double dim, Link *link,
                                   planted_error *error) {
    char *end = NULL;
    long degree = strtol(digits, &end, 10);
    if (end == digits || *end || degree < 1 || degree > LINK_DEGREE_MAX)
        return BAD_CALL(error, "the name must end in a degree from 1 to %d", LINK_DEGREE_MAX);
    if (dim < 2) return BAD_CALL(error, "it needs at least 2 dimensions");
    begin_series(link, (int)degree);
    use_orthonormal_basis(link, dim);
    return PLANTED_OK;
}

static planted_status parse_coefficients(const char *list, Link *link, planted_error *error) {
    begin_series(link, 0);
    for (;; link->degree++) {
        const char *end = NULL;
        double coefficient = text_number(list, &end);
        if (end == list || !isfinite(coefficient) || (*end && *end != ','))
            return BAD_CALL(error, "coefficient c%d is not a number", link->degree);
        link->series[link->degree].coefficient = coefficient;
        if (!*end) break;
        if (link->degree == LINK_DEGREE_MAX)
            return BAD_CALL(error, "the degree is above the limit of %d", LINK_DEGREE_MAX);
        list = end + 1;
    }
    use_orthonormal_basis(link, INFINITY);
    return PLANTED_OK;
}

static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static planted_status parse(const char *text, int64_t dim, Link *link, planted_error *error) {
    if (after(text, "hermite:")) return parse_coefficients(after(text, "hermite:"), link, error);
    if (strchr(text, '(') && after(text, "hermite")) return expression_parse(text, link, error);
    if (after(text, "hermite")) return parse_degree(after(text, "hermite"), INFINITY, link, error);
    if (after(text, "gegenbauer"))
        return parse_degree(after(text, "gegenbauer"), (double)dim, link, error);
    if (text_is(text, "linear")) return expression_parse("t", link, error);
    if (text_is(text, "square")) return expression_parse("t^2", link, error);
    FunctionKind function = expression_function(text, strlen(text));
    if (function == FUNCTION_COUNT) return expression_parse(text, link, error);
    *link =
        (Link){.step_count = 2, .steps = {{.operation = LINK_INPUT}, {LINK_APPLY, function, 0}}};
    return PLANTED_OK;
}

planted_status link_parse(const char *text, int64_t dim, Link *link, planted_error *error) {
    planted_error cause;
    planted_status status = parse(text, dim, link, &cause);
    return status == PLANTED_OK ? status
                                : FAIL(error, status, "link '%.100s': %s", text, cause.message);
}

bool link_uses_dim(const char *text) {
    return after(text, "gegenbauer");
}

planted_status teacher_parse(const char *text, Link *link, int *indices, planted_error *error) {
    planted_error cause;
    planted_status status = expression_parse_indices(text, link, indices, &cause);
    return status == PLANTED_OK ? status
                                : FAIL(error, status, "teacher '%.100s': %s", text, cause.message);
}
