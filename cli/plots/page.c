#include "plots/page.h"

#include <math.h>

enum { HEADING_HEIGHT = 26, HEADED_WIDTH_MIN = 420 };
enum { REMARK_SIZE = 8, REMARK_PITCH = 11, REMARK_MARGIN = 10 };

/* Breaks the remarks into lines, which it draws if it has a pen. Returns their height. */
static double lay_out_remarks(cairo_t *pen, Captions captions, double top, double width) {
    /* The font's letters average 0.53 of its size in width. */
    const size_t letters = (size_t)((width - 2 * REMARK_MARGIN) / (0.56 * REMARK_SIZE));
    double y = top;
    for (int64_t i = 0; i < captions.remark_count; i++)
        for (const char *rest = captions.remarks[i]; *rest; y += REMARK_PITCH) {
            const char *space = strlen(rest) > letters ? memrchr(rest, ' ', letters) : NULL;
            const int length = space ? (int)(space - rest) : (int)strlen(rest);
            if (pen)
                draw_text(pen, REMARK_MARGIN + (rest == captions.remarks[i] ? 0 : 8),
                          y + REMARK_PITCH / 2.0, (Lettering){.size = REMARK_SIZE}, ink,
                          formatted("%.*s", length, rest));
            rest += length + (space != NULL);
        }
    return y - top + (y > top ? 6 : 0);
}

planted_status page_open(const char *path, Captions captions, Box *body, Figure *figure) {
    const double width = fmax(body->width, captions.heading ? HEADED_WIDTH_MIN : 0);
    body->left = (width - body->width) / 2;
    body->top = captions.heading ? HEADING_HEIGHT : 0;
    const double bottom = body->top + body->height;
    TRY(figure_open(path, width, bottom + lay_out_remarks(NULL, captions, bottom, width), figure));
    lay_out_remarks(figure->pen, captions, bottom, width);
    if (captions.heading)
        draw_text(figure->pen, width / 2, 15,
                  (Lettering){.size = 11, .align = 0.5, .room = width - 8}, ink, captions.heading);
    return PLANTED_OK;
}
