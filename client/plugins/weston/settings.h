/* The module's part of weston.ini. docs/weston.md lists the keys. */
#pragma once

#include <blurd.h>
#include <stdio.h> /* which the next header needs */

#include <libweston/config-parser.h>

struct rule {
    char *app_id;
    struct blurd_chain *chain;
};

/* A chain that is NULL leaves things plain. */
struct settings {
    struct blurd_chain *panel, *windows, *shake;
    struct rule *rules;
    size_t rule_count;
    int deadline_ms;
};

/* It logs what is wrong with an effect, which is then left out. */
void settings_read(struct settings *settings, struct weston_config *config);
void settings_finish(struct settings *settings);

/* `app_id` may be NULL. */
const struct blurd_chain *settings_for_window(const struct settings *settings, const char *app_id);

/* A copy whose lengths, the default ones too, are `scale` times as long. It may ask the daemon what
 * the effects' keys are, once. */
struct blurd_chain *chain_at_scale(const struct blurd_chain *chain, struct blurd *blurd, int scale,
                                   struct blurd_error *error);
