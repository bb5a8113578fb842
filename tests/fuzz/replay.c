/* Usage: replay FILE... Gives each file to its reader, and says what became of it. */
#include "readers.h"

#include <stdio.h>

int main(int count, char **paths) {
    for (int i = 1; i < count; i++)
        puts(read_and_use(paths[i]) ? "accepted" : "refused");
    return 0;
}
