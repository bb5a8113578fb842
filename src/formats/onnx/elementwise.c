/* The operators of arithmetic, and the activations. */
#include "formats/onnx/arithmetic.h"

/* The defaults of attributes are those of the ONNX specification. */

static planted_status import_binary(Importer *importer, Value *out) {
    if (integer_attribute(importer, "fmod", 0)) return REFUSE(importer, "fmod=1 is not supported");
    return binary(importer, (char)importer->variant, input(importer, 0), input(importer, 1), out);
}

static planted_status import_activation(Importer *importer, Value *out) {
    Function function = {.kind = (FunctionKind)importer->variant};
    if (function.kind == FUNCTION_LEAKY_RELU)
        function.a = (float)real_attribute(importer, "alpha", 0.01);
    if (function.kind == FUNCTION_ELU) function.a = (float)real_attribute(importer, "alpha", 1);
    if (function.kind == FUNCTION_SILU && real_attribute(importer, "alpha", 1) != 1)
        return REFUSE(importer, "only alpha=1 is supported");
    if (text_is(text_attribute(importer, "approximate", ""), "tanh"))
        function.kind = FUNCTION_GELU_TANH;
    return apply(importer, function, input(importer, 0), out);
}

static planted_status import_neg(Importer *importer, Value *out) {
    TRY(with_number(importer, '*', input(importer, 0), -1, out));
    out->integral = input(importer, 0)->integral;
    return PLANTED_OK;
}

static planted_status import_clip(Importer *importer, Value *out) {
    double bounds[] = {real_attribute(importer, "min", -INFINITY),
                       real_attribute(importer, "max", INFINITY)};
    for (int i = 0; i < 2; i++) {
        const Value *bound = NULL;
        TRY(constant_input(importer, i + 1, &bound));
        if (bound && shape_size(&bound->shape) > 0) bounds[i] = bound->numbers[0];
    }
    return apply(importer, (Function){FUNCTION_CLIP, (float)bounds[0], (float)bounds[1]},
                 input(importer, 0), out);
}

static planted_status import_selu(Importer *importer, Value *out) {
    TRY(apply(importer,
              (Function){FUNCTION_ELU, (float)real_attribute(importer, "alpha", 1.6732632), 0},
              input(importer, 0), out));
    return with_number(importer, '*', out, real_attribute(importer, "gamma", 1.0507010), out);
}

static planted_status hard_sigmoid(Importer *importer, double slope, double shift, Value *out) {
    TRY(with_number(importer, '*', input(importer, 0), slope, out));
    TRY(with_number(importer, '+', out, shift, out));
    return apply(importer, (Function){FUNCTION_CLIP, 0, 1}, out, out);
}

static planted_status import_hard_sigmoid(Importer *importer, Value *out) {
    return hard_sigmoid(importer, real_attribute(importer, "alpha", 0.2),
                        real_attribute(importer, "beta", 0.5), out);
}

static planted_status import_hard_swish(Importer *importer, Value *out) {
    TRY(hard_sigmoid(importer, 1.0 / 6, 0.5, out));
    return binary(importer, '*', out, input(importer, 0), out);
}

static planted_status import_mish(Importer *importer, Value *out) {
    TRY(apply(importer, (Function){.kind = FUNCTION_SOFTPLUS}, input(importer, 0), out));
    TRY(apply(importer, (Function){.kind = FUNCTION_TANH}, out, out));
    return binary(importer, '*', out, input(importer, 0), out);
}

static planted_status import_prelu(Importer *importer, Value *out) {
    Value positive;
    TRY(apply(importer, (Function){.kind = FUNCTION_RELU}, input(importer, 0), &positive));
    TRY(binary(importer, '-', input(importer, 0), &positive, out));
    TRY(binary(importer, '*', out, input(importer, 1), out));
    return binary(importer, '+', out, &positive, out);
}

static planted_status import_reciprocal(Importer *importer, Value *out) {
    return binary(importer, '/', &(Value){.numbers = &(double){1}}, input(importer, 0), out);
}

static planted_status import_softsign(Importer *importer, Value *out) {
    TRY(apply(importer, (Function){.kind = FUNCTION_ABS}, input(importer, 0), out));
    TRY(with_number(importer, '+', out, 1, out));
    return binary(importer, '/', input(importer, 0), out, out);
}

static planted_status import_celu(Importer *importer, Value *out) {
    const double alpha = real_attribute(importer, "alpha", 1);
    TRY(with_number(importer, '/', input(importer, 0), alpha, out));
    TRY(apply(importer, (Function){FUNCTION_ELU, 1, 0}, out, out));
    return with_number(importer, '*', out, alpha, out);
}

/* One operation over any number of inputs. */
static planted_status import_all(Importer *importer, Value *out) {
    *out = *input(importer, 0);
    for (int i = 1; i < importer->input_count; i++)
        if (input(importer, i))
            TRY(binary(importer, (char)importer->variant, out, input(importer, i), out));
    return PLANTED_OK;
}

static planted_status import_mean(Importer *importer, Value *out) {
    TRY(import_all(importer, out));
    return with_number(importer, '/', out, importer->input_count, out);
}

const OnnxOperator onnx_elementwise[] = {
    {"Add", 2, '+', import_binary},
    {"Sub", 2, '-', import_binary},
    {"Mul", 2, '*', import_binary},
    {"Div", 2, '/', import_binary},
    {"Pow", 2, '^', import_binary},
    {"Mod", 2, '%', import_binary},
    {"Sum", 1, '+', import_all},
    {"Mean", 1, '+', import_mean},
    {"Max", 1, LARGER, import_all},
    {"Min", 1, SMALLER, import_all},
    {"Relu", 1, FUNCTION_RELU, import_activation},
    {"LeakyRelu", 1, FUNCTION_LEAKY_RELU, import_activation},
    {"Elu", 1, FUNCTION_ELU, import_activation},
    {"Sigmoid", 1, FUNCTION_SIGMOID, import_activation},
    {"Tanh", 1, FUNCTION_TANH, import_activation},
    {"Softplus", 1, FUNCTION_SOFTPLUS, import_activation},
    {"Gelu", 1, FUNCTION_GELU, import_activation},
    {"Swish", 1, FUNCTION_SILU, import_activation},
    {"Erf", 1, FUNCTION_ERF, import_activation},
    {"Exp", 1, FUNCTION_EXP, import_activation},
    {"Log", 1, FUNCTION_LOG, import_activation},
    {"Sqrt", 1, FUNCTION_SQRT, import_activation},
    {"Sin", 1, FUNCTION_SIN, import_activation},
    {"Cos", 1, FUNCTION_COS, import_activation},
    {"Abs", 1, FUNCTION_ABS, import_activation},
    {"Neg", 1, 0, import_neg},
    {"Clip", 1, 0, import_clip},
    {"Selu", 1, 0, import_selu},
    {"HardSigmoid", 1, 0, import_hard_sigmoid},
    {"HardSwish", 1, 0, import_hard_swish},
    {"Mish", 1, 0, import_mish},
    {"PRelu", 2, 0, import_prelu},
    {"Sign", 1, FUNCTION_SIGN, import_activation},
    {"Reciprocal", 1, 0, import_reciprocal},
    {"Softsign", 1, 0, import_softsign},
    {"Celu", 1, 0, import_celu},
    {0},
};
