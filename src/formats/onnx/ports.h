/* A graph's inputs and outputs, as the user chose and fixed them. */
#ifndef PLANTED_FORMATS_ONNX_PORTS_H
#define PLANTED_FORMATS_ONNX_PORTS_H

#include "formats/onnx/importer.h"

planted_status choose_output(const Importer *importer, const Onnx__Graph *graph, const char **name);

/* An axis of no fixed size has an extent of 0. */
planted_status port_shape(const Importer *importer, const Onnx__Port *port, Shape *shape);

/* Finds the text of the numbers that the user gave for each input, or NULL. */
planted_status find_fixed_inputs(const Importer *importer, const Onnx__Graph *graph,
                                 const char **values);

/* One number fills the input. Otherwise there must be all those of one signal, which are repeated
 * over the `batch`. */
planted_status fixed_input(Importer *importer, const Onnx__Port *port, const char *values,
                           int64_t batch, Value *out);

#endif
