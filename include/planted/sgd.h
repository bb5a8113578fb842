/* Online spherical SGD for y = link(x . theta). */
#ifndef PLANTED_SGD_H
#define PLANTED_SGD_H

#include "planted/index.h"

PLANTED_BEGIN_DECLARATIONS

/* Runs independent trials on samples drawn on the fly. Gives "final_overlap" and "hitting_time",
 * with one entry a trial. A trial's path depends on the seed and its own number alone. */
PLANTED_API planted_options *planted_sgd_options_create(void);
PLANTED_API planted_status planted_sgd_run(const planted_options *options, planted_result **result,
                                           planted_error *error);

/* Learns theta for a known link from the caller's samples, batch by batch, in constant memory.
 * How the samples are cut into batches does not change the result. */
typedef struct planted_stream planted_stream;

PLANTED_API planted_options *planted_stream_options_create(void);
PLANTED_API planted_status planted_stream_create(int64_t dim, const planted_options *options,
                                                 planted_stream **stream, planted_error *error);

/* `labels` is a row or a column, with an entry for each row of `inputs`. A refused batch leaves
 * the stream as it was. */
PLANTED_API planted_status planted_stream_feed(planted_stream *stream, const planted_matrix *inputs,
                                               const planted_matrix *labels, planted_error *error);

/* Gives the best "direction" so far, its recent mean squared "loss", and the vector "state". */
PLANTED_API planted_status planted_stream_result(const planted_stream *stream,
                                                 planted_result **result, planted_error *error);
/* Carries on from the "state" of a stream with the same dimension and options. */
PLANTED_API planted_status planted_stream_restore(planted_stream *stream,
                                                  const planted_matrix *state,
                                                  planted_error *error);

/* The best direction so far, as a model. `names` has an entry for each input, and then the
 * target's. */
PLANTED_API planted_status planted_stream_model(const planted_stream *stream,
                                                const char *const *names, planted_model **model,
                                                planted_error *error);

PLANTED_API void planted_stream_free(planted_stream *stream);

PLANTED_END_DECLARATIONS

#endif
