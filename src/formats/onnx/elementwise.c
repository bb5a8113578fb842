/* Arithmetic and activations. */
#include "formats/onnx/importer.h"

static planted_status apply(Importer *importer, Function function, const Value *in, Value *out) {
    if (!in->numbers)
        return new_node(importer, in->shape, (Node){NODE_FUNCTION, in->node, .function = function},
                        out);
    const Value given = *in;
    const int64_t size = shape_size(&given.shape);
    TRY(new_constant(importer, given.shape, given.integral, out));
    float *numbers = NEW(importer->scratch, float, size);
    if (!numbers) return NO_MEMORY(importer->error);
    narrow(numbers, given.numbers, size);
    kernels()->activate(function, numbers, numbers, size);
    widen(out->numbers, numbers, size);
    return PLANTED_OK;
}

static double fold(char operation, double a, double b, bool integral) {
    switch (operation) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '/': return integral ? trunc(a / b) : a / b;
    case '^': return pow(a, b);
    case '%': return a - b * floor(a / b);
    case '<': return a < b;
    case '>': return a > b;
    default: return a == b;
    }
}

/* A sum, difference, product or quotient with one constant side, which is never a divisor of the
 * constant. */
static planted_status affine(Importer *importer, char operation, const Value *a, const Value *b,
                             Value *out) {
    const Value *varying = a->numbers ? b : a, *constant = a->numbers ? a : b;
    const int64_t size = shape_size(&a->shape);
    float *scale = NEW(importer->kept, float, size), *shift = NEW(importer->kept, float, size);
    TRY(arena_check(importer->kept, importer->error));
    for (int64_t i = 0; i < size; i++) {
        double c = constant->numbers[i];
        scale[i] = (float)(operation == '*'                   ? c
                           : operation == '/'                 ? 1 / c
                           : operation == '-' && varying == b ? -1
                                                              : 1);
        shift[i] = (float)(operation == '+' ? c : operation != '-' ? 0 : varying == b ? c : -c);
    }
    return new_node(importer, a->shape,
                    (Node){NODE_AFFINE, varying->node, .weights = scale, .bias = shift}, out);
}

static planted_status with_number(Importer *importer, char operation, const Value *a, double number,
                                  Value *out) {
    return binary(importer, operation, a, &(Value){.numbers = &number}, out);
}

static planted_status varying_binary(Importer *importer, char operation, Value a, Value b,
                                     Value *out) {
    if (operation == '<' || operation == '>') {
        TRY(binary(importer, '-', operation == '>' ? &a : &b, operation == '>' ? &b : &a, out));
        return apply(importer, (Function){.kind = FUNCTION_ABOVE}, out, out);
    }
    if (!strchr("+-*/", operation))
        return REFUSE(importer, "this use of it must not depend on the latents");
    if (operation == '/' && !b.numbers) {
        TRY(apply(importer, (Function){FUNCTION_POWER, -1, 0}, &b, &b));
        operation = '*';
    }
    if (a.numbers || b.numbers) return affine(importer, operation, &a, &b, out);
    if (operation == '-') TRY(with_number(importer, '*', &b, -1, &b));
    return new_node(importer, a.shape,
                    (Node){operation == '*' ? NODE_MULTIPLY : NODE_ADD, a.node, .other = b.node},
                    out);
}

planted_status binary(Importer *importer, char operation, const Value *a, const Value *b,
                      Value *out) {
    Shape shape;
    Value left, right;
    TRY(common_shape(importer, &a->shape, &b->shape, &shape));
    if (operation == '^' && !a->numbers && b->numbers && shape_size(&b->shape) == 1) {
        Function power = {FUNCTION_POWER, (float)b->numbers[0], 0};
        TRY(broadcast(importer, a, &shape, &left));
        return apply(importer, power, &left, out);
    }
    TRY(broadcast(importer, a, &shape, &left));
    TRY(broadcast(importer, b, &shape, &right));
    if (!left.numbers || !right.numbers)
        return varying_binary(importer, operation, left, right, out);
    TRY(new_constant(importer, shape, left.integral && right.integral, out));
    for (int64_t i = 0, size = shape_size(&shape); i < size; i++)
        out->numbers[i] = fold(operation, left.numbers[i], right.numbers[i], out->integral);
    return PLANTED_OK;
}

static planted_status import_binary(Importer *importer, Value *out) {
    char operation = "+-*/^%<>="[text_choice("Add|Sub|Mul|Div|Pow|Mod|Less|Greater|Equal",
                                             importer->node->operation)];
    if (integer_attribute(importer, "fmod", 0)) return REFUSE(importer, "fmod=1 is not supported");
    return binary(importer, operation, input(importer, 0), input(importer, 1), out);
}

static planted_status import_activation(Importer *importer, Value *out) {
    static const FunctionKind kinds[] = {
        FUNCTION_RELU,     FUNCTION_LEAKY_RELU, FUNCTION_ELU,  FUNCTION_SIGMOID, FUNCTION_TANH,
        FUNCTION_SOFTPLUS, FUNCTION_GELU,       FUNCTION_SILU, FUNCTION_ERF,     FUNCTION_EXP,
        FUNCTION_LOG,      FUNCTION_SQRT,       FUNCTION_SIN,  FUNCTION_COS,     FUNCTION_ABS};
    Function function = {
        .kind = kinds[text_choice(
            "Relu|LeakyRelu|Elu|Sigmoid|Tanh|Softplus|Gelu|Swish|Erf|Exp|Log|Sqrt|Sin|Cos|Abs",
            importer->node->operation)]};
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

/* condition * yes + (1 - condition) * no */
static planted_status import_where(Importer *importer, Value *out) {
    Value otherwise;
    TRY(binary(importer, '-', &(Value){.numbers = &(double){1}, .integral = true},
               input(importer, 0), &otherwise));
    TRY(binary(importer, '*', &otherwise, input(importer, 2), &otherwise));
    TRY(binary(importer, '*', input(importer, 0), input(importer, 1), out));
    TRY(binary(importer, '+', out, &otherwise, out));
    out->integral = input(importer, 1)->integral;
    return PLANTED_OK;
}

const OnnxOperator onnx_elementwise[] = {
    {"Add", 2, import_binary},
    {"Sub", 2, import_binary},
    {"Mul", 2, import_binary},
    {"Div", 2, import_binary},
    {"Pow", 2, import_binary},
    {"Mod", 2, import_binary},
    {"Less", 2, import_binary},
    {"Greater", 2, import_binary},
    {"Equal", 2, import_binary},
    {"Relu", 1, import_activation},
    {"LeakyRelu", 1, import_activation},
    {"Elu", 1, import_activation},
    {"Sigmoid", 1, import_activation},
    {"Tanh", 1, import_activation},
    {"Softplus", 1, import_activation},
    {"Gelu", 1, import_activation},
    {"Swish", 1, import_activation},
    {"Erf", 1, import_activation},
    {"Exp", 1, import_activation},
    {"Log", 1, import_activation},
    {"Sqrt", 1, import_activation},
    {"Sin", 1, import_activation},
    {"Cos", 1, import_activation},
    {"Abs", 1, import_activation},
    {"Neg", 1, import_neg},
    {"Clip", 1, import_clip},
    {"Selu", 1, import_selu},
    {"HardSigmoid", 1, import_hard_sigmoid},
    {"HardSwish", 1, import_hard_swish},
    {"Mish", 1, import_mish},
    {"PRelu", 2, import_prelu},
    {"Where", 3, import_where},
    {NULL, 0, NULL},
};
