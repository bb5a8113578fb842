#include "link/expression.h"

#include "base/numbers.h"
#include "base/text.h"

typedef struct {
    const char *text, *at;
    Link *link;
    int nesting;
    planted_error *error;
} Parser;

FunctionKind expression_function(const char *name, size_t length) {
    static const char *const names[FUNCTION_COUNT] = {
        [FUNCTION_RELU] = "relu",       [FUNCTION_ABS] = "abs",           [FUNCTION_TANH] = "tanh",
        [FUNCTION_SIGMOID] = "sigmoid", [FUNCTION_ERF] = "erf",           [FUNCTION_SIN] = "sin",
        [FUNCTION_COS] = "cos",         [FUNCTION_SOFTPLUS] = "softplus", [FUNCTION_EXP] = "exp",
        [FUNCTION_LOG] = "log",         [FUNCTION_SQRT] = "sqrt"};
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

static planted_status emit(Parser *parser, LinkOperation operation, FunctionKind function,
                           double constant) {
    Link *link = parser->link;
    if (link->step_count == LINK_STEPS_MAX)
        return BAD_CALL(parser->error, "it has more than %d terms and operations", LINK_STEPS_MAX);
    link->steps[link->step_count++] = (LinkStep){operation, function, constant};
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
    if (length == 0) return expected(parser, "a number, t or a function");
    parser->at += length;
    if (length == 1 && *start == 't') return emit_plain(parser, LINK_INPUT);
    if (length == 2 && strncmp(start, "pi", 2) == 0) return emit_constant(parser, M_PI);
    FunctionKind function = expression_function(start, length);
    if (function == FUNCTION_COUNT)
        return BAD_CALL(parser->error, "'%.*s' is unknown; use " LINK_NAMES,
                        (int)smaller((int64_t)length, 40), start);
    TRY(parse_bracket(parser));
    return emit(parser, LINK_APPLY, function, 0);
}

/* A constant exponent is folded, so that a negative base may have a whole power. */
static planted_status parse_exponent(Parser *parser) {
    Link *link = parser->link;
    int base_end = link->step_count;
    TRY(emit(parser, LINK_APPLY, FUNCTION_LOG, 0));
    TRY(parse_factor(parser));
    if (uses_input(link, base_end)) {
        TRY(emit_plain(parser, LINK_MULTIPLY));
        return emit(parser, LINK_APPLY, FUNCTION_EXP, 0);
    }
    Link exponent = {.step_count = link->step_count - base_end - 1};
    COPY(exponent.steps, link->steps + base_end + 1, exponent.step_count);
    link->step_count = base_end;
    return emit(parser, LINK_APPLY, FUNCTION_POWER, link_at(&exponent, 0, NULL));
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

planted_status expression_parse(const char *text, Link *link, planted_error *error) {
    *link = (Link){0};
    Parser parser = {.text = text, .at = text, .link = link, .error = error};
    TRY(parse_sum(&parser));
    if (*parser.at) return expected(&parser, "an operator such as '*'");
    return uses_input(link, 0) ? PLANTED_OK : BAD_CALL(error, "it does not depend on t");
}
