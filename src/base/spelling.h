/* Messages name options in the caller's own way: --noise-model white, or noise_model='white'.
 * Code marks each mention, and the marks are spelt out when the message leaves the library. */
#ifndef PLANTED_BASE_SPELLING_H
#define PLANTED_BASE_SPELLING_H

#include "planted/options.h"

#include <stddef.h>

/* Unicode keeps these two code points for a program's own use, so no user's text holds them. */
#define MENTION_OPENS "\uFDD0"
#define MENTION_CLOSES "\uFDD1"

/* An option or an input, with or without a value: OPTION("step"), OPTION("method %s"),
 * OPTION("center false"), OPTION("method mm|map"). */
#define OPTION(words) MENTION_OPENS words MENTION_CLOSES

/* Like snprintf, it cuts the text to fit and returns the whole length. */
size_t spell(planted_spelling spelling, const char *marked, char *text, size_t size);

/* Spells the message of a failure in place, and returns the status unchanged. */
planted_status spell_error(planted_spelling spelling, planted_status status, planted_error *error);

#endif
