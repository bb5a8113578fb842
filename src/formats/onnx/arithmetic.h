/* Arithmetic on values, entry by entry: at once for constants, and otherwise as nodes of the
 * network. `out` may be one of the operands. */
#ifndef PLANTED_FORMATS_ONNX_ARITHMETIC_H
#define PLANTED_FORMATS_ONNX_ARITHMETIC_H

#include "formats/onnx/importer.h"

planted_status apply(Importer *importer, Function function, const Value *in, Value *out);

/* `operation` is one of + - * / ^ % < > = or of these, and the operands are broadcast. */
enum { LARGER = 'L', SMALLER = 'S' };
planted_status binary(Importer *importer, char operation, const Value *a, const Value *b,
                      Value *out);
planted_status with_number(Importer *importer, char operation, const Value *a, double number,
                           Value *out);

/* Adds a bias to what a layer has just made, within that layer's node if their blocks agree. */
planted_status add_bias(Importer *importer, const Value *bias, Value *out);

planted_status logical_not(Importer *importer, const Value *in, Value *out);

/* Neither the value nor the gradient is touched by a NaN in the branch that is not taken. */
planted_status choose_between(Importer *importer, Value condition, Value yes, Value no, Value *out);

#endif
