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
    default: return a == b;
    }
}

/* x + c, x - c, c - x, x c or x / c for a constant c, as one node that scales and shifts x. */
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

planted_status with_number(Importer *importer, char operation, const Value *a, double number,
                           Value *out) {
    return binary(importer, operation, a, &(Value){.numbers = &number}, out);
}

/* At least one side depends on the latents. */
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
