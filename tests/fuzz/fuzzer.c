/* libFuzzer's entry. Each input is written to the file that PLANTED_FUZZ_FILE names. */
#include "readers.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = getenv("PLANTED_FUZZ_FILE");
    FILE *stream = path ? fopen(path, "wb") : NULL;
    if (!stream || fwrite(data, 1, size, stream) != size || fclose(stream) != 0) abort();
    read_and_use(path);
    return 0;
}
