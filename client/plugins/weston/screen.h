/* The module's work in each repaint of one output. */
#pragma once

#include "weston/module.h"

/* The screen lasts as long as the output, or until screens_destroy. */
void screen_add(struct module *module, struct weston_output *output);
void screens_destroy(struct module *module);
