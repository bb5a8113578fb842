#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

void error_write(planted_error *error, const char *format, ...) {
    if (!error) return;
    error->system_code = errno;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    /* A quoted name must not break the line, or steer a terminal. */
    for (char *c = error->message; *c; c++)
        if ((unsigned char)*c < ' ') *c = ' ';
}

planted_status error_context(planted_status status, planted_error *error, const char *context) {
    if (status != PLANTED_OK && error) {
        planted_error cause = *error;
        error_write(error, "%s: %s", context, cause.message);
        error->system_code = cause.system_code;
    }
    return status;
}
