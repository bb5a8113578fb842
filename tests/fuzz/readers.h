/* Every reader of outside bytes, followed by a use of whatever it accepts. */
#ifndef PLANTED_TESTS_FUZZ_READERS_H
#define PLANTED_TESTS_FUZZ_READERS_H

#include <stdbool.h>

/* The file's ending chooses the reader: npy, idx, npz, safetensors, onnx, csv, model, sweep or
 * link. Returns whether the file was accepted, and aborts on a refusal that gives no reason. */
bool read_and_use(const char *path);

#endif
