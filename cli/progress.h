/* Progress and time left on standard error, for work that takes a while: a bar on a terminal, and
 * otherwise a line now and then. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

int progress_show(void *unused, const char *stage, double fraction);
void progress_clear(void);

double seconds_now(void);

#endif
