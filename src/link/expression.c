#include "link/expression.h"

#include "base/numbers.h"
#include "base/text.h"

#include <stdlib.h>

typedef struct {
    const char *text, *at;
    Link *link;
    int nesting;
    int *indices; /* the highest of z1, z2, ... so far; NULL for an expression in t */
    planted_error *error;
} Parser;

FunctionKind expression_function(const char *name, size_t length) {
    static const char *const names[FUNCTION_COUNT] = {
        [FUNCTION_RELU] = "relu",       [FUNCTION_ABS] = "abs",           [FUNCTION_TANH] = "tanh",
        [FUNCTION_SIGMOID] = "sigmoid", [FUNCTION_ERF] = "erf",           [FUNCTION_SIN] = "sin",
        [FUNCTION_COS] = "cos",         [FUNCTION_SOFTPLUS] = "softplus", [FUNCTION_EXP] = "exp",
        [FUNCTION_LOG] = "log",         [FUNCTION_SQRT] = "sqrt",         [FUNCTION_SIGN] = "sign"};
    for (int i = 0; i < FUNCTION_COUNT; i++)
        if (names[i] && strlen(names[i]) == length && strncmp(names[i], name, length) == 0)
            return (FunctionKind)i;
    return FUNCTION_COUNT;
}

static bool take(Parser *parser, const char *token) {
    parser->at += strspn(parser->at, " \t");
    if (strncmp(parser->at, token, strlen(token)) != 0) return false;
    parser->at += strlen(token);
    return true;
}

static planted_status expected(const Parser *parser, const char *what) {
    if (!*parser->at) return BAD_CALL(parser->error, "expected %s at the end", what);
    return BAD_CALL(parser->error, "expected %s at character %td%s", what,
                    parser->at - parser->text + 1,
                    *parser->at == ',' ? "; write decimals with a point" : "");
}

/* Replaces the last operation and its operands by their value, if those are constants. */
static void fold_constants(Link *link) {
    const LinkOperation last = link->steps[link->step_count - 1].operation;
    const int length = last == LINK_APPLY ? 2 : 3, first = link->step_count - length;
    if (last < LINK_APPLY) return;
    for (int i = first; i < link->step_count - 1; i++)
        if (link->steps[i].operation != LINK_CONSTANT) return;
    Link part = {.step_count = length};
    COPY(part.steps, link->steps + first, length);
    link->steps[first].constant = link_at(&part, 0, NULL);
    link->step_count = first + 1;
}

/* A product with a constant, on either side of an input or after anything else, takes one step. */
static void fold_scale(Link *link) {
    LinkStep *last = &link->steps[link->step_count - 1];
    if (last->operation != LINK_MULTIPLY && last->operation != LINK_DIVIDE) return;
    const bool divides = last->operation == LINK_DIVIDE;
    if (!divides && last[-1].operation == LINK_INPUT && last[-2].operation == LINK_CONSTANT) {
        const LinkStep constant = last[-2];
        last[-2] = last[-1];
        last[-1] = constant;
    }
    if (last[-1].operation != LINK_CONSTANT) return;
    last[-1] = (LinkStep){LINK_SCALE, FUNCTION_IDENTITY,
                          divides ? 1 / last[-1].constant : last[-1].constant};
    link->step_count--;
}

static planted_status emit(Parser *parser, LinkOperation operation, FunctionKind function,
                           double constant) {
    Link *link = parser->link;
    if (link->step_count == LINK_STEPS_MAX)
        return BAD_CALL(parser->error, "it has more than %d terms and operations", LINK_STEPS_MAX);
    link->steps[link->step_count++] = (LinkStep){operation, function, constant};
    fold_constants(link);
    fold_scale(link);
    return PLANTED_OK;
}

static planted_status emit_plain(Parser *parser, LinkOperation operation) {
    return emit(parser, operation, FUNCTION_IDENTITY, 0);
}

static planted_status emit_constant(Parser *parser, double value) {
    return emit(parser, LINK_CONSTANT, FUNCTION_IDENTITY, value);
}

static bool uses_input(const Link *link, int from) {
    for (int i = from; i < link->step_count; i++)
        if (link->steps[i].operation == LINK_INPUT) return true;
    return false;
}

static planted_status parse_sum(Parser *parser);
static planted_status parse_factor(Parser *parser);

static planted_status parse_bracket(Parser *parser) {
    if (!take(parser, "(")) return expected(parser, "'('");
    TRY(parse_sum(parser));
    return take(parser, ")") ? PLANTED_OK : expected(parser, "')'");
}

/* The number from 1 to `most` that follows the stem in this name, or else 0. */
static int numbered(const char *name, size_t length, const char *stem, int most) {
    const size_t letters = strlen(stem);
    if (length <= letters || strncmp(name, stem, letters) != 0) return 0;
    char *end = NULL;
    const long number = strtol(name + letters, &end, 10);
    return end == name + length && number <= most ? (int)number : 0;
}

static planted_status unknown_name(const Parser *parser, const char *name, size_t length) {
    const int shown = (int)smaller((int64_t)length, 40);
    if (parser->indices)
        return BAD_CALL(parser->error,
                        "'%.*s' is unknown; use z1 to z%d, and functions such as erf(z1) or "
                        "hermite2(z2)",
                        shown, name, LINK_INPUTS_MAX);
    if (numbered(name, length, "z", LINK_INPUTS_MAX))
        return BAD_CALL(parser->error, "a link is a function of t; a teacher of several indices "
                                       "belongs to the job two-layer");
    return BAD_CALL(parser->error, "'%.*s' is unknown; use " LINK_NAMES, shown, name);
}

static planted_status parse_name(Parser *parser, const char *name, size_t length) {
    const int index = parser->indices ? numbered(name, length, "z", LINK_INPUTS_MAX)
                                      : length == 1 && *name == 't',
              degree = numbered(name, length, "hermite", LINK_DEGREE_MAX);
    if (index && parser->indices) *parser->indices = (int)larger(*parser->indices, index);
    if (index) return emit(parser, LINK_INPUT, FUNCTION_IDENTITY, index - 1);
    if (length == 2 && strncmp(name, "pi", 2) == 0) return emit_constant(parser, M_PI);
    const FunctionKind function = degree ? FUNCTION_HERMITE : expression_function(name, length);
    if (function == FUNCTION_COUNT) return unknown_name(parser, name, length);
    TRY(parse_bracket(parser));
    return emit(parser, LINK_APPLY, function, degree);
}

static planted_status parse_atom(Parser *parser) {
    take(parser, "");
    const char *start = parser->at;
    if (*start == '(') return parse_bracket(parser);
    if (strspn(start, "0123456789.") > 0) {
        double value = text_number(start, &parser->at);
        return parser->at > start && isfinite(value) ? emit_constant(parser, value)
                                                     : expected(parser, "a number");
    }
    size_t length =
        strspn(start, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
    if (length == 0) return expected(parser, "a number, a variable or a function");
    parser->at += length;
    return parse_name(parser, start, length);
}

/* A constant exponent is the function's parameter, so a negative base may have a whole power. */
static planted_status parse_exponent(Parser *parser) {
    Link *link = parser->link;
    const int base_end = link->step_count;
    TRY(parse_factor(parser));
    if (!uses_input(link, base_end)) {
        link->step_count = base_end;
        return emit(parser, LINK_APPLY, FUNCTION_POWER, link->steps[base_end].constant);
    }
    /* The base's logarithm goes in before the exponent. */
    TRY(emit(parser, LINK_APPLY, FUNCTION_LOG, 0));
    const LinkStep logarithm = link->steps[link->step_count - 1];
    memmove(link->steps + base_end + 1, link->steps + base_end,
            (size_t)(link->step_count - 1 - base_end) * sizeof logarithm);
    link->steps[base_end] = logarithm;
    TRY(emit_plain(parser, LINK_MULTIPLY));
    return emit(parser, LINK_APPLY, FUNCTION_EXP, 0);
}

static planted_status parse_factor(Parser *parser) {
    /* Each level of nesting leaves at most three operands waiting on the stack. */
    if (++parser->nesting > LINK_DEPTH_MAX / 3)
        return BAD_CALL(parser->error, "it nests deeper than %d", LINK_DEPTH_MAX / 3);
    if (take(parser, "-")) {
        TRY(parse_factor(parser));
        TRY(emit_constant(parser, -1));
        TRY(emit_plain(parser, LINK_MULTIPLY));
    } else {
        take(parser, "+");
        TRY(parse_atom(parser));
        if (take(parser, "^") || take(parser, "**")) TRY(parse_exponent(parser));
    }
    parser->nesting--;
    return PLANTED_OK;
}

static planted_status parse_product(Parser *parser) {
    TRY(parse_factor(parser));
    for (;;) {
        bool divides = take(parser, "/");
        if (!divides && !take(parser, "*")) return PLANTED_OK;
        TRY(parse_factor(parser));
        TRY(emit_plain(parser, divides ? LINK_DIVIDE : LINK_MULTIPLY));
    }
}

static planted_status parse_sum(Parser *parser) {
    TRY(parse_product(parser));
    for (;;) {
        bool subtracts = take(parser, "-");
        if (!subtracts && !take(parser, "+")) return PLANTED_OK;
        TRY(parse_product(parser));
        TRY(emit_plain(parser, subtracts ? LINK_SUBTRACT : LINK_ADD));
    }
}

planted_status expression_parse_indices(const char *text, Link *link, int *indices,
                                        planted_error *error) {
    *link = (Link){0};
    if (indices) *indices = 0;
    Parser parser = {.text = text, .at = text, .link = link, .indices = indices, .error = error};
    TRY(parse_sum(&parser));
    if (*parser.at) return expected(&parser, "an operator such as '*'");
    return uses_input(link, 0) ? PLANTED_OK
                               : BAD_CALL(error, "it does not depend on %s", indices ? "z1" : "t");
}

planted_status expression_parse(const char *text, Link *link, planted_error *error) {
    return expression_parse_indices(text, link, NULL, error);
}
