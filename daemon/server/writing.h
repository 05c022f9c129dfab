/* A new file's encoder and options, which are checked and described as an effect's keys are. */
#pragma once

#include "effects/effect.h"
#include "proto/encoders.h"

/* Wraps an encoder's options as an effect, which has no `lower`. */
struct effect encoder_as_effect(const struct encoder *encoder);

#define WRITING_WARNING_SIZE 96

/* Checks a NewFile and fills in `how`. It fills `warning` only if an option has no effect. */
bool writing_read(struct writing *how, const Blurd__NewFile *file,
                  char warning[WRITING_WARNING_SIZE], struct error *error);

/* Sets each flag if some file of the request keeps the input's gamut, or its credit. Invalid
 * options are left for writing_read to refuse. */
void render_find_what_is_kept(const Blurd__Render *render, bool *gamut, bool *credit);
