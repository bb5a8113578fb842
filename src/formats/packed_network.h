/* Any network, node by node, for buffers. It lets a prior that came from ONNX be written without
 * keeping the ONNX file's bytes. docs/formats.md gives the layout. */
#ifndef PLANTED_FORMATS_PACKED_NETWORK_H
#define PLANTED_FORMATS_PACKED_NETWORK_H

#include "base/file.h"
#include "prior/prior.h"

planted_status packed_network_write(const planted_prior *prior, Destination destination,
                                    planted_error *error);

#endif
