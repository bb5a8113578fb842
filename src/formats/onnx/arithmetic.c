#include "formats/onnx/arithmetic.h"

#include "formats/onnx/gather.h"

planted_status apply(Importer *importer, Function function, const Value *in, Value *out) {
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

/* Constant folding. */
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
    case LARGER: return fmax(a, b);
    case SMALLER: return fmin(a, b);
    default: return a == b;
    }
}

/* A constant that is broadcast to `shape` differs only along the middle of some blocks. This gives
 * them, and its numbers along that middle. */
static planted_status spread(Importer *importer, const Value *constant, const Shape *shape,
                             Blocks *blocks, Value *numbers) {
    Shape span = with_axes(&constant->shape, shape->axes);
    int first = 0, end = span.axes;
    while (end > 0 && span.extent[end - 1] == 1)
        end--;
    while (first < end && span.extent[first] == 1)
        first++;
    COPY(span.extent + first, shape->extent + first, end - first);
    *blocks = blocks_around(shape, first, end);
    return broadcast(importer, constant, &span, numbers);
}

/* x + c, x - c, c - x, x c or x / c for a constant c, as one node that scales and shifts x. */
static planted_status affine(Importer *importer, char operation, const Value *a, const Value *b,
                             const Shape *shape, Value *out) {
    const bool is_reversed = a->numbers != NULL;
    Value varying, constant;
    Blocks blocks;
    TRY(broadcast(importer, is_reversed ? b : a, shape, &varying));
    TRY(spread(importer, is_reversed ? a : b, shape, &blocks, &constant));
    TRY(reserve(importer, CONSTANTS, &constant.shape));
    float *scale = NEW(importer->kept, float, blocks.count),
          *shift = NEW(importer->kept, float, blocks.count);
    TRY(arena_check(importer->kept, importer->error));
    for (int64_t i = 0; i < blocks.count; i++) {
        const double c = constant.numbers[i];
        scale[i] = (float)(operation == '*' ? c : operation == '/' ? 1 / c : 1);
        if (operation == '+') shift[i] = (float)(c == -INFINITY ? MASKED_OUT : c);
        if (operation == '-') shift[i] = (float)(is_reversed ? c : -c);
        if (operation == '-' && is_reversed) scale[i] = -1;
    }
    return new_node(
        importer, *shape,
        (Node){NODE_AFFINE, varying.node, .weights = scale, .bias = shift, .blocks = blocks}, out);
}

planted_status add_bias(Importer *importer, const Value *bias, Value *out) {
    Shape shape;
    TRY(common_shape(importer, &bias->shape, &out->shape, &shape));
    if (out->numbers || !bias->numbers || shape_size(&shape) != shape_size(&out->shape))
        return binary(importer, '+', out, bias, out);
    Blocks blocks;
    Value constant;
    TRY(spread(importer, bias, &shape, &blocks, &constant));
    Node *node = &importer->network->nodes[out->node];
    if (blocks.count != node->blocks.count || blocks.inner != node->blocks.inner)
        return binary(importer, '+', out, bias, out);
    float *numbers = NEW(importer->kept, float, blocks.count);
    if (!numbers) return NO_MEMORY(importer->error);
    narrow(numbers, constant.numbers, blocks.count);
    node->bias = numbers;
    return PLANTED_OK;
}

planted_status with_number(Importer *importer, char operation, const Value *a, double number,
                           Value *out) {
    return binary(importer, operation, a, &(Value){.numbers = &number}, out);
}

static planted_status as_truth(planted_status status, Value *out) {
    out->integral = true;
    return status;
}

planted_status logical_not(Importer *importer, const Value *in, Value *out) {
    return as_truth(binary(importer, '-', &(Value){.numbers = &(double){1}}, in, out), out);
}

/* A node of two operands, each repeated to `shape`. */
static planted_status pair(Importer *importer, NodeKind kind, Value a, Value b, const Shape *shape,
                           Value *out) {
    TRY(as_node(importer, &a, &a));
    TRY(as_node(importer, &b, &b));
    TRY(broadcast(importer, &a, shape, &a));
    TRY(broadcast(importer, &b, shape, &b));
    return new_node(importer, *shape, (Node){kind, a.node, .other = b.node}, out);
}

planted_status choose_between(Importer *importer, Value condition, Value yes, Value no,
                              Value *out) {
    Shape branches, shape;
    TRY(common_shape(importer, &yes.shape, &no.shape, &branches));
    TRY(common_shape(importer, &condition.shape, &branches, &shape));
    if (!condition.numbers || !yes.numbers || !no.numbers) {
        TRY(pair(importer, NODE_SELECT, yes, condition, &shape, &yes));
        TRY(logical_not(importer, &condition, &condition));
        TRY(pair(importer, NODE_SELECT, no, condition, &shape, &no));
        return pair(importer, NODE_ADD, yes, no, &shape, out);
    }
    TRY(broadcast(importer, &condition, &shape, &condition));
    TRY(broadcast(importer, &yes, &shape, &yes));
    TRY(broadcast(importer, &no, &shape, &no));
    TRY(new_constant(importer, shape, yes.integral, out));
    for (int64_t i = 0, size = shape_size(&shape); i < size; i++)
        out->numbers[i] = (condition.numbers[i] != 0 ? yes : no).numbers[i];
    return PLANTED_OK;
}

static bool is_number(const Value *value) {
    return value->numbers && shape_size(&value->shape) == 1;
}

/* A function of one varying value whose parameter is a single number; false if it is no such. */
static bool as_function(char operation, const Value *a, const Value *b, Function *function) {
    if (!is_number(b) && (operation == '^' || operation == '>' || !is_number(a))) return false;
    const float number = (float)(is_number(b) ? b : a)->numbers[0];
    switch (operation) {
    case '^': *function = (Function){FUNCTION_POWER, number, 0}; return true;
    case '>': *function = (Function){FUNCTION_ABOVE, number, 0}; return true;
    case LARGER: *function = (Function){FUNCTION_CLIP, number, INFINITY}; return true;
    case SMALLER: *function = (Function){FUNCTION_CLIP, -INFINITY, number}; return true;
    default: return false;
    }
}

static planted_status varying_comparison(Importer *importer, char operation, Value a, Value b,
                                         Value *out) {
    if (operation == '<') return binary(importer, '>', &b, &a, out);
    if (operation == LARGER || operation == SMALLER) {
        TRY(binary(importer, operation == LARGER ? '>' : '<', &a, &b, out));
        return choose_between(importer, *out, a, b, out);
    }
    TRY(binary(importer, '-', &a, &b, out));
    if (operation == '=') TRY(apply(importer, (Function){.kind = FUNCTION_ABS}, out, out));
    TRY(with_number(importer, '>', out, 0, out));
    return operation == '=' ? logical_not(importer, out, out) : PLANTED_OK;
}

/* At least one side depends on the latents. */
static planted_status varying_binary(Importer *importer, char operation, Value a, Value b,
                                     const Shape *shape, Value *out) {
    Function function;
    if (as_function(operation, &a, &b, &function)) {
        TRY(apply(importer, function, a.numbers ? &b : &a, out));
        out->shape = *shape;
        out->integral = operation == '>';
        return PLANTED_OK;
    }
    if (operation == '^' || operation == '%')
        return REFUSE(importer, "this use of it must not depend on the latents");
    if (!strchr("+-*/", operation)) return varying_comparison(importer, operation, a, b, out);
    if (operation == '/' && !b.numbers) {
        TRY(apply(importer, (Function){FUNCTION_POWER, -1, 0}, &b, &b));
        operation = '*';
    }
    if (a.numbers || b.numbers) return affine(importer, operation, &a, &b, shape, out);
    if (operation == '-') TRY(with_number(importer, '*', &b, -1, &b));
    return pair(importer, operation == '*' ? NODE_MULTIPLY : NODE_ADD, a, b, shape, out);
}

planted_status binary(Importer *importer, char operation, const Value *a, const Value *b,
                      Value *out) {
    Shape shape;
    Value left, right;
    TRY(common_shape(importer, &a->shape, &b->shape, &shape));
    if (!a->numbers || !b->numbers) return varying_binary(importer, operation, *a, *b, &shape, out);
    TRY(broadcast(importer, a, &shape, &left));
    TRY(broadcast(importer, b, &shape, &right));
    TRY(new_constant(importer, shape, (left.integral && right.integral) || strchr("<>=", operation),
                     out));
    for (int64_t i = 0, size = shape_size(&shape); i < size; i++)
        out->numbers[i] = fold(operation, left.numbers[i], right.numbers[i], out->integral);
    return PLANTED_OK;
}
