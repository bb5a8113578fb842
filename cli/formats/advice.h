/* How to convert the files that are not read. */
#ifndef PLANTED_CLI_FORMATS_ADVICE_H
#define PLANTED_CLI_FORMATS_ADVICE_H

/* By the path's ending; NULL if it says nothing. */
const char *conversion_advice(const char *path);

#endif
