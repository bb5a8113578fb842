#include "base/pager.h"

#include "base/numbers.h"

#include <stddef.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { WINDOW_BYTES = 16 << 20 };

static int64_t entry_size(const planted_matrix *matrix) {
    return matrix->type == PLANTED_FLOAT32 ? sizeof(float) : sizeof(double);
}

int64_t pager_rows(const planted_matrix *matrix) {
    return larger(4, WINDOW_BYTES / (matrix->columns * entry_size(matrix)));
}

typedef struct {
    uintptr_t start, end;
} Span;

static Span span_of_rows(const planted_matrix *m, int64_t first, int64_t end) {
    const int64_t entries =
        (end - first - 1) * m->row_stride + (m->columns - 1) * m->column_stride + 1;
    const uintptr_t start = (uintptr_t)m->data + (uintptr_t)(first * m->row_stride * entry_size(m));
    return (Span){start, start + (uintptr_t)(entries * entry_size(m))};
}

/* A page that is given back is next read from its file. Ordinary memory has none and would come
 * back as zeros, and a private mapping that can be written would lose its changes. */
static bool is_safe_to_release(const planted_matrix *m) {
    const Span matrix = span_of_rows(m, 0, m->rows);
    FILE *maps =
        m->row_stride >= 0 && m->column_stride >= 0 ? fopen("/proc/self/maps", "re") : NULL;
    if (!maps) return false;
    Span mapping = {0};
    char access[5] = "";
    unsigned long long inode = 0;
    while (mapping.end <= matrix.start &&
           // NOLINTNEXTLINE(cert-err34-c): the kernel writes these numbers
           fscanf(maps, "%" SCNxPTR "-%" SCNxPTR " %4s %*s %*s %llu%*[^\n]", &mapping.start,
                  &mapping.end, access, &inode) == 4)
        continue;
    fclose(maps);
    const bool is_shared = access[3] == 's', is_read_only_file = inode != 0 && access[1] != 'w';
    return mapping.start <= matrix.start && matrix.end <= mapping.end &&
           (is_shared || is_read_only_file);
}

static void advise(const Pager *pager, int advice) {
    const Span rows = span_of_rows(pager->matrix, pager->first, pager->end);
    const uintptr_t page = rows.start - rows.start % (uintptr_t)getpagesize();
    madvise((char *)pager->matrix->data + (ptrdiff_t)(page - (uintptr_t)pager->matrix->data),
            rows.end - page, advice);
}

void pager_leave(Pager *pager) {
    if (pager->end == pager->first) return;
    if (!pager->is_checked) pager->may_release = is_safe_to_release(pager->matrix);
    pager->is_checked = true;
    if (pager->may_release) advise(pager, MADV_DONTNEED);
    pager->first = pager->end = 0;
}

void pager_visit(Pager *pager, int64_t first, int64_t count) {
    const planted_matrix *m = pager->matrix;
    if (!m->streamed || (first >= pager->first && first + count <= pager->end)) return;
    pager_leave(pager);
    pager->first = first;
    pager->end = smaller(m->rows, first + round_up(pager_rows(m), count));
    /* Stored by columns, a window's span is nearly the whole file. */
    if (m->column_stride == 1) advise(pager, MADV_POPULATE_READ);
}
