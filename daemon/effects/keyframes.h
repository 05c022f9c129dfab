/* Values that change with the clock, written VALUE@TIME~VALUE@TIME, and when an effect is on. */
#pragma once

#include "effects/value.h"

/* Whether the value is written as keyframes. */
bool keyframes_are_given(const struct effect *effect, const struct value *value);
/* Parses `text` into the argument's keyframes. The argument owns them, even after a failure. */
bool keyframes_read(const struct effect *effect, const struct parameter *parameter,
                    const char *text, struct argument *argument, struct error *error);

/* Sets the call's clock, and gives each argument its value at that time. */
void call_seek(struct call *call, double clock);
/* Like call_number, at another time than the call's clock. */
double call_number_at(const struct call *call, int parameter, double time);

bool call_has_keyframes(const struct call *call);
/* Whether the call has keyframes, `from` or `until`. */
bool call_is_timed(const struct call *call);
/* Whether the call's clock lies from `from` up to `until`. */
bool call_is_on(const struct call *call);
