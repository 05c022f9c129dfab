/* Times of other people's techniques on the daemon's GL driver. Only their drawing is timed: the
 * frame is in a texture already, and the result stays in one. */
#pragma once

#include <stdint.h>

double time_streak_shader(const uint8_t *frame);
double time_impact_shader(const uint8_t *frame);
double time_kawase_shaders(const uint8_t *frame);
