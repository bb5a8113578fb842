/* The Hungarian method. Rows join one at a time, each by the cheapest chain of exchanges. Prices on
 * the columns keep every step's cost at zero or above, so Dijkstra's method finds that chain. */
#include "linalg/assignment.h"

#include "base/numbers.h"

typedef struct {
    double price, cost; /* of the cheapest known chain that ends here */
    int holder, from;   /* the row that has the column or -1, and the one that would take it */
    bool reached;
} Column;

/* Returns the free column at which the chain ends. */
static int find_chain(const double *values, int size, int row, Column *columns) {
    double spent = 0; /* the cost of freeing `row`, plus the profit that it gives up */
    for (Column *c = columns; c < columns + size; c++)
        *c = (Column){c->price, INFINITY, c->holder, -1, false};
    for (;;) {
        int next = -1;
        for (int j = 0; j < size; j++) {
            Column *c = columns + j;
            if (c->reached) continue;
            const double cost = spent + c->price - values[row * size + j];
            if (cost < c->cost) *c = (Column){c->price, cost, c->holder, row, false};
            if (next < 0 || c->cost < columns[next].cost) next = j;
        }
        columns[next].reached = true;
        row = columns[next].holder;
        if (row < 0) return next;
        spent = columns[next].cost + values[row * size + next] - columns[next].price;
    }
}

planted_status best_assignment(const double *values, int size, int *chosen, Arena *scratch,
                               planted_error *error) {
    Column *columns = NEW(scratch, Column, size);
    TRY(arena_check(scratch, error));
    if (!isfinite(mean_of(values, size * size))) return BAD_DATA(error, "the estimates overflow");
    for (int j = 0; j < size; j++)
        columns[j].holder = chosen[j] = -1;
    for (int row = 0; row < size; row++) {
        int end = find_chain(values, size, row, columns);
        for (Column *c = columns; c < columns + size; c++)
            if (c->reached) c->price += columns[end].cost - c->cost;
        while (end >= 0) {
            const int taker = columns[end].holder = columns[end].from, freed = chosen[taker];
            chosen[taker] = end;
            end = freed;
        }
    }
    return PLANTED_OK;
}
