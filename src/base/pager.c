#include "base/pager.h"

#include "base/numbers.h"

#include <sys/mman.h>
#include <unistd.h>

enum { WINDOW_BYTES = 16 << 20 };

static int64_t entry_size(const planted_matrix *matrix) {
    return matrix->type == PLANTED_FLOAT32 ? sizeof(float) : sizeof(double);
}

int64_t pager_rows(const planted_matrix *matrix) {
    return larger(4, WINDOW_BYTES / (matrix->columns * entry_size(matrix)));
}

static void advise(const Pager *pager, int advice) {
    const planted_matrix *m = pager->matrix;
    const int64_t entries =
        (pager->end - pager->first - 1) * m->row_stride + (m->columns - 1) * m->column_stride + 1;
    char *start = (char *)m->data + pager->first * m->row_stride * entry_size(m);
    const size_t lead = (uintptr_t)start % (size_t)getpagesize();
    madvise(start - lead, lead + (size_t)(entries * entry_size(m)), advice);
}

void pager_leave(Pager *pager) {
    if (pager->end > pager->first) advise(pager, MADV_DONTNEED);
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
