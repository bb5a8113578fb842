/* Names from a file must not drive the terminal. */
#ifndef PLANTED_CLI_TERMINAL_H
#define PLANTED_CLI_TERMINAL_H

/* From now on, a control character in standard output or error is written as JSON writes it, as in
 * \u001b. Line feeds and tabs pass. */
void escape_controls(void);

#endif
