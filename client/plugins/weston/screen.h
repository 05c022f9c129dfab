/* The module's work in each repaint of one output. */
#pragma once

#include "weston/module.h"

/* Hooks the output's repaint, until the output goes or screens_destroy is called. */
void screen_add(struct module *module, struct weston_output *output);
void screens_destroy(struct module *module);
