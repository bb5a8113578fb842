/* A progress bar on standard error, shown only on a terminal and only for work that takes a while.
 */
#ifndef PLANTED_CLI_PROGRESS_H
#define PLANTED_CLI_PROGRESS_H

int progress_show(void *unused, const char *stage, double fraction);
void progress_clear(void);

#endif
