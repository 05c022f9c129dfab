/* The module's part of weston.ini. docs/weston.md lists the keys. */
#pragma once

#include <blurd.h>
#include <stdio.h> /* which the next header needs */

#include <libweston/config-parser.h>

struct rule {
    char *app_id;
    struct blurd_chain *chain;
};

/* A NULL chain means no effect. */
struct settings {
    struct blurd_chain *panel, *windows, *shake;
    struct rule *rules;
    size_t rule_count;
    int deadline_ms;
};

/* Reads the settings. An effect that does not parse is logged, and left out. */
void settings_read(struct settings *settings, struct weston_config *config);
void settings_finish(struct settings *settings);

/* The chain for a window, or NULL for none. `app_id` may be NULL. */
const struct blurd_chain *settings_for_window(const struct settings *settings, const char *app_id);

/* Copies a chain, with its lengths multiplied by `scale`, the default ones too. This may block
 * once, in blurd_describe. */
struct blurd_chain *chain_at_scale(const struct blurd_chain *chain, struct blurd *blurd, int scale,
                                   struct blurd_error *error);
