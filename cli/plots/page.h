/* A figure with a heading above its body, and remarks below it. */
#ifndef PLANTED_CLI_PLOTS_PAGE_H
#define PLANTED_CLI_PLOTS_PAGE_H

#include "plots/figure.h"

typedef struct {
    const char *heading; /* may be NULL */
    const char *const *remarks;
    int64_t remark_count;
} Captions;

/* Takes the body's width and height, and sets its left and top. */
planted_status page_open(const char *path, Captions captions, Box *body, Figure *figure);

#endif
