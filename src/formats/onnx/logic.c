/* Comparisons, and what is done with their results, which are the numbers 0 and 1. */
#include "formats/onnx/arithmetic.h"

static planted_status import_comparison(Importer *importer, Value *out) {
    TRY(binary(importer, (char)importer->variant, input(importer, 0), input(importer, 1), out));
    out->integral = true;
    return PLANTED_OK;
}

static planted_status import_opposite(Importer *importer, Value *out) {
    TRY(import_comparison(importer, out));
    return logical_not(importer, out, out);
}

static planted_status import_not(Importer *importer, Value *out) {
    return logical_not(importer, input(importer, 0), out);
}

/* Only the size of a NaN is not above -1. */
static planted_status import_is_nan(Importer *importer, Value *out) {
    TRY(apply(importer, (Function){.kind = FUNCTION_ABS}, input(importer, 0), out));
    TRY(with_number(importer, '>', out, -1, out));
    return logical_not(importer, out, out);
}

static planted_status import_where(Importer *importer, Value *out) {
    return choose_between(importer, *input(importer, 0), *input(importer, 1), *input(importer, 2),
                          out);
}

const OnnxOperator onnx_logic[] = {
    {"Less", 2, '<', import_comparison},
    {"Greater", 2, '>', import_comparison},
    {"Equal", 2, '=', import_comparison},
    {"LessOrEqual", 2, '>', import_opposite},
    {"GreaterOrEqual", 2, '<', import_opposite},
    {"And", 2, '*', import_comparison},
    {"Or", 2, LARGER, import_comparison},
    {"Xor", 2, '=', import_opposite},
    {"Not", 1, 0, import_not},
    {"IsNaN", 1, 0, import_is_nan},
    {"Where", 3, 0, import_where},
    {0},
};
