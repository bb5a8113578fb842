/* Walks an ONNX graph node by node. */
#ifndef PLANTED_FORMATS_ONNX_GRAPH_H
#define PLANTED_FORMATS_ONNX_GRAPH_H

#include "formats/onnx/importer.h"

enum { GRAPH_NODES_MAX = 100000 };

typedef struct {
    const Source *source;
    const Onnx__Graph *graph;
    int64_t opset;
    /* A graph that was exported for a fixed batch has it written into its shapes and constants.
     * Either these are cut to a batch of one, or the whole batch is run on copies of one latent. */
    bool keeps_batch;
    int64_t exported_batch; /* is filled in */
} GraphRequest;

bool is_standard_domain(const char *domain);

planted_status import_graph(GraphRequest *request, planted_prior *prior, Arena *scratch,
                            planted_error *error);

#endif
