/* Scalar functions as data, so that kernels can evaluate what a user typed or exported. */
#ifndef PLANTED_KERNELS_PROGRAMS_H
#define PLANTED_KERNELS_PROGRAMS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    FUNCTION_IDENTITY,
    FUNCTION_RELU,
    FUNCTION_LEAKY_RELU, /* slope a below zero */
    FUNCTION_ELU,        /* a (exp(x) - 1) below zero */
    FUNCTION_SIGMOID,
    FUNCTION_TANH,
    FUNCTION_SOFTPLUS,
    FUNCTION_GELU,
    FUNCTION_GELU_TANH,
    FUNCTION_SILU,
    FUNCTION_ERF,
    FUNCTION_EXP,
    FUNCTION_LOG,
    FUNCTION_SQRT,
    FUNCTION_SIN,
    FUNCTION_COS,
    FUNCTION_ABS,
    FUNCTION_POWER, /* x^a */
    FUNCTION_CLIP,  /* to [a, b] */
    FUNCTION_ABOVE, /* 1 where x > a, else 0 */
    FUNCTION_SIGN,
    FUNCTION_HERMITE, /* the orthonormal polynomial of degree a >= 1 */
    FUNCTION_COUNT
} FunctionKind;

typedef struct {
    FunctionKind kind;
    float a, b;
} Function;

typedef enum {
    LINK_INPUT,
    LINK_CONSTANT,
    LINK_SERIES,
    LINK_APPLY,
    LINK_SCALE,
    LINK_ADD,
    LINK_SUBTRACT,
    LINK_MULTIPLY,
    LINK_DIVIDE
} LinkOperation;

typedef struct {
    LinkOperation operation;
    FunctionKind function; /* of LINK_APPLY */
    double
        constant; /* of LINK_CONSTANT or LINK_SCALE; the function's parameter; the input's number */
} LinkStep;

/* One term of a series in polynomials with p[0] = 1 and p[j + 1] = rise t p[j] - fall p[j - 1]. */
typedef struct {
    double coefficient, rise, fall;
} SeriesTerm;

enum { LINK_STEPS_MAX = 128, LINK_DEPTH_MAX = 32, LINK_DEGREE_MAX = 32 };

enum { LINK_INPUTS_MAX = 8 };

/* A stack program on pairs of value and slope. LINK_SERIES pushes the series at t. A program of
 * several inputs has no slope. */
typedef struct {
    int step_count, degree;
    LinkStep steps[LINK_STEPS_MAX];
    SeriesTerm series[LINK_DEGREE_MAX + 1];
} LinkProgram;

#endif
