/* Arithmetic on values, entry by entry: at once for constants, and otherwise as nodes of the
 * network. `out` may be one of the operands. */
#ifndef PLANTED_FORMATS_ONNX_ARITHMETIC_H
#define PLANTED_FORMATS_ONNX_ARITHMETIC_H

#include "formats/onnx/importer.h"

planted_status apply(Importer *importer, Function function, const Value *in, Value *out);

/* `operation` is one of + - * / ^ % < > =, and the operands are broadcast. */
planted_status binary(Importer *importer, char operation, const Value *a, const Value *b,
                      Value *out);
planted_status with_number(Importer *importer, char operation, const Value *a, double number,
                           Value *out);

#endif
