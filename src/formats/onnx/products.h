/* Products of matrices, as NumPy's matmul has them. */
#ifndef PLANTED_FORMATS_ONNX_PRODUCTS_H
#define PLANTED_FORMATS_ONNX_PRODUCTS_H

#include "formats/onnx/importer.h"

planted_status multiply_matrices(Importer *importer, Value a, Value b, Value *out);

#endif
