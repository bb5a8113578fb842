#include "planted/core.h"

const char *planted_version(void) {
    return PLANTED_VERSION;
}
