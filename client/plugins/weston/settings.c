/* Reads weston.ini, and scales effects for an output. */
#include "weston/settings.h"

#include <libweston/libweston.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_DEADLINE_MS 25

static struct blurd_chain *read_chain(struct weston_config_section *section, const char *key,
                                      const char *fallback)
{
    char *text;
    struct blurd_error error;
    weston_config_section_get_string(section, key, &text, fallback);
    bool is_wanted = text && *text && strcasecmp(text, "none") != 0;
    struct blurd_chain *chain = is_wanted ? blurd_chain_parse(text, &error) : NULL;
    if (is_wanted && !chain)
        weston_log("blurd: %s: %s\n", key, error.message);
    free(text);
    return chain;
}

static void add_rule(struct settings *settings, struct weston_config_section *section)
{
    char *app_id;
    weston_config_section_get_string(section, "app-id", &app_id, NULL);
    struct rule *rules =
        app_id ? reallocarray(settings->rules, settings->rule_count + 1, sizeof *rules) : NULL;
    if (!rules) {
        weston_log("blurd: a [blurd-window] is left out, since it needs an app-id\n");
        free(app_id);
        return;
    }
    settings->rules = rules;
    rules[settings->rule_count++] = (struct rule){app_id, read_chain(section, "effect", "frost")};
}

void settings_read(struct settings *settings, struct weston_config *config)
{
    struct weston_config_section *section = weston_config_get_section(config, "blurd", NULL, NULL);
    *settings = (struct settings){read_chain(section, "panel", "frost"),
                                  read_chain(section, "windows", "frost"),
                                  read_chain(section, "shake", "shake"), .rules = NULL};
    weston_config_section_get_int(section, "deadline", &settings->deadline_ms, DEFAULT_DEADLINE_MS);
    settings->deadline_ms = settings->deadline_ms > 0 ? settings->deadline_ms : 1;
    if (settings->shake)
        blurd_chain_set_edge(settings->shake, BLURD_EDGE_MIRROR);
    const char *name;
    for (section = NULL; weston_config_next_section(config, &section, &name);) {
        if (strcmp(name, "blurd-window") == 0)
            add_rule(settings, section);
    }
}

void settings_finish(struct settings *settings)
{
    blurd_chain_destroy(settings->panel);
    blurd_chain_destroy(settings->windows);
    blurd_chain_destroy(settings->shake);
    for (size_t i = 0; i < settings->rule_count; i++) {
        free(settings->rules[i].app_id);
        blurd_chain_destroy(settings->rules[i].chain);
    }
    free(settings->rules);
}

const struct blurd_chain *settings_for_window(const struct settings *settings, const char *app_id)
{
    for (size_t i = 0; app_id && i < settings->rule_count; i++) {
        if (strcmp(settings->rules[i].app_id, app_id) == 0)
            return settings->rules[i].chain;
    }
    return settings->windows;
}

/* A key's default, which a choice such as the effect's look may have changed. */
static const char *default_of(const struct blurd_chain *chain, size_t index,
                              const struct blurd_effect *effect, const struct blurd_parameter *key)
{
    size_t length = strlen(key->name);
    for (const struct blurd_parameter *const *at = effect->parameters; *at; at++) {
        const char *chosen = blurd_chain_text(chain, index, (*at)->name), *list = NULL;
        for (int i = 0; chosen && (*at)->choice_defaults[i]; i++)
            list = strcasecmp((*at)->choices[i], chosen) == 0 ? (*at)->choice_defaults[i] : list;
        for (; list; list = strchr(list, ',') ? strchr(list, ',') + 1 : NULL) {
            if (strncmp(list, key->name, length) == 0 && list[length] == '=')
                return list + length + 1;
        }
    }
    return key->default_text;
}

/* Scales a point X/Y. A percentage stays as it is. */
static bool scale_point(struct blurd_chain *chain, size_t index, const char *key, const char *point,
                        int scale, struct blurd_error *error)
{
    char text[80] = "";
    const char *y = strchr(point, '/');
    for (int i = 0; y && i < 2; i++) {
        char *unit;
        double number = strtod(i ? y + 1 : point, &unit);
        bool is_share = unit[strspn(unit, " ")] == '%';
        snprintf(text + strlen(text), sizeof text / 2, "%s%g%s", i ? "/" : "",
                 is_share ? number : number * scale, is_share ? "%" : "");
    }
    return !y || blurd_chain_set_text(chain, index, key, text, error);
}

static bool scale_effect(struct blurd_chain *chain, size_t index, const struct blurd_effect *effect,
                         int scale, struct blurd_error *error)
{
    bool done = true;
    for (const struct blurd_parameter *const *at = effect->parameters; done && *at; at++) {
        const struct blurd_parameter *key = *at;
        /* The first key's name may be left out. */
        const char *name =
            at == effect->parameters && blurd_chain_text(chain, index, "") ? "" : key->name;
        const char *given = blurd_chain_text(chain, index, name);
        double length = strtod(given ? given : default_of(chain, index, effect, key), NULL);
        if (given && strchr(given, '@'))
            continue;
        if (given && key->type == BLURD_TYPE_POINT)
            done = scale_point(chain, index, name, given, scale, error);
        else if (strcmp(key->unit, "pixels") == 0 && length != 0)
            done = blurd_chain_set_number(chain, index, name,
                                          fmax(fmin(length * scale, key->max), key->min), error);
    }
    return done;
}

struct blurd_chain *chain_at_scale(const struct blurd_chain *chain, struct blurd *blurd, int scale,
                                   struct blurd_error *error)
{
    const struct blurd_effect *const *effects = scale == 1 ? NULL : blurd_describe(blurd, error);
    struct blurd_chain *copy = scale == 1 || effects ? blurd_chain_copy(chain, error) : NULL;
    for (size_t i = 0; effects && copy && blurd_chain_name(copy, i); i++) {
        const struct blurd_effect *const *at = effects;
        while (*at && strcasecmp((*at)->name, blurd_chain_name(copy, i)) != 0 &&
               strcasecmp((*at)->alias, blurd_chain_name(copy, i)) != 0)
            at++;
        if (*at && !scale_effect(copy, i, *at, scale, error)) {
            blurd_chain_destroy(copy);
            copy = NULL;
        }
    }
    return copy;
}
