/* Reads the Accept header, and picks a format. */
#include "http/negotiate.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WEB_QUALITY 80 /* a JPEG's default here, below the daemon's 90 */
/* The weight of a format that every client reads, if the Accept header does not name it. */
#define TOLERATED 1

/* The formats that can be chosen. Among equals, the earlier wins. */
static const enum blurd_format formats[] = {BLURD_FORMAT_AVIF, BLURD_FORMAT_WEBP, BLURD_FORMAT_JPEG,
                                            BLURD_FORMAT_PNG, BLURD_FORMAT_GIF};
_Static_assert(COUNT_OF(formats) == COUNT_OF((struct preferences){0}.of), "a weight for each");

/* Returns the next item of a comma-separated list, or NULL, and sets its length without any
 * parameters. */
static const char *next_item(const char **list, size_t *length)
{
    const char *item = *list + strspn(*list, ", \t");
    *length = strcspn(item, ",; \t");
    *list = item + strcspn(item, ",");
    return *item ? item : NULL;
}

static bool is(const char *item, size_t length, const char *word)
{
    return length == strlen(word) && strncasecmp(item, word, length) == 0;
}

bool list_has(const char *list, const char *word)
{
    size_t length;
    for (const char *item; (item = next_item(&list, &length));) {
        if (is(item, length, word))
            return true;
    }
    return false;
}

/* Old browsers send wildcards too, so AVIF and WebP count as readable only if they are named. */
struct preferences preferences_read(const char *accept)
{
    struct preferences preferences = {{0, 0, TOLERATED, TOLERATED, TOLERATED},
                                      strchr(accept, '*') != NULL};
    size_t length;
    for (const char *item; (item = next_item(&accept, &length));) {
        const char *weight = memmem(item, (size_t)(accept - item), "q=", 2);
        double share = weight ? strtod(weight + 2, NULL) : 1;
        for (int i = 0; i < COUNT_OF(formats); i++) {
            if (is(item, length, blurd_format_media_type(formats[i])))
                preferences.of[i] =
                    share > 0 ? TOLERATED + (int)(1000 * (share < 1 ? share : 1)) : 0;
        }
    }
    return preferences;
}

static bool adds_clear_pixels(const struct blurd_chain *chain)
{
    for (size_t i = 0; blurd_chain_name(chain, i); i++) {
        const char *fit = blurd_chain_text(chain, i, "fit");
        if (strcmp(blurd_chain_name(chain, i), "pad") == 0 ||
            (fit && strcasecmp(fit, "contain") == 0))
            return true;
    }
    return false;
}

/* The format for a client that names none. It sniffs the file's first bytes, since no decoder runs
 * in the gateway. */
static enum blurd_format plain_format(const struct query *query, int file)
{
    char head[4096] = "";
    bool is_read = pread(file, head, sizeof head, 0) > 0;
    /* The flags of a WebP's extended header: 2 is animation, and 16 is alpha. */
    int webp = is_read && memcmp(head + 8, "WEBPVP8X", 8) == 0 ? head[20] : 0;
    if (query->animated && (memcmp(head, "GIF8", 4) == 0 || webp & 2))
        return BLURD_FORMAT_GIF;
    bool opaque = memcmp(head, "\xff\xd8", 2) == 0 || memcmp(head + 8, "WEBPVP8 ", 8) == 0 ||
                  (webp && !(webp & 16)) ||
                  (memcmp(head + 4, "ftyp", 4) == 0 && !memmem(head, sizeof head, ":alpha", 6) &&
                   !memmem(head, sizeof head, "auxid:1", 7));
    return opaque && !adds_clear_pixels(query->shared) ? BLURD_FORMAT_JPEG : BLURD_FORMAT_PNG;
}

static bool is_offered(enum blurd_format format, const struct blurd_effect *const *encoders)
{
    while (*encoders && strcmp((*encoders)->name, blurd_format_name(format)) != 0)
        encoders++;
    return *encoders;
}

static enum blurd_format best_format(struct preferences preferences, enum blurd_format plain,
                                     const struct blurd_effect *const *encoders)
{
    enum blurd_format chosen = plain;
    bool moves = plain == BLURD_FORMAT_GIF;
    for (int i = 0, best = -1; i < COUNT_OF(formats); i++) {
        bool suits = formats[i] == plain || formats[i] == BLURD_FORMAT_WEBP ||
                     (formats[i] == BLURD_FORMAT_AVIF && !moves);
        int score = preferences.of[i] > TOLERATED && suits
                        ? 2000 + preferences.of[i]
                        : 2 * preferences.of[i] + (formats[i] == plain);
        /* Naming PNG among wildcards, as Safari does, is no reason to send photographs as that. */
        if (!suits && (preferences.any || moves) && score > 2 * TOLERATED)
            score = 2 * TOLERATED;
        if (score > best && is_offered(formats[i], encoders)) {
            best = score;
            chosen = formats[i];
        }
    }
    return chosen;
}

static bool has_option(const struct blurd_effect *encoder, const char *key, size_t length)
{
    const struct blurd_parameter *const *at = encoder->parameters;
    while (*at && !is(key, length, (*at)->name))
        at++;
    return *at;
}

/* Blanks out the options that only other formats have, and returns whether there were any. A key
 * that no format has stays, for the daemon to refuse. */
static bool drop_foreign_options(char *options, const char *format,
                                 const struct blurd_effect *const *encoders)
{
    bool dropped = false;
    for (char *key = options; key && *(key += strspn(key, ", ")); key += strcspn(key, ",")) {
        bool own = false, known = false;
        for (const struct blurd_effect *const *at = encoders; *at; at++) {
            bool has = has_option(*at, key, strcspn(key, "=, "));
            known |= has;
            own |= has && strcmp((*at)->name, format) == 0;
        }
        if (known && !own)
            memset(key, ' ', strcspn(key, ","));
        dropped |= known && !own;
    }
    return dropped;
}

bool negotiate(struct query *query, struct preferences preferences, int file,
               const struct blurd_effect *const *encoders)
{
    struct blurd_output *output = query->outputs;
    bool dropped = false;
    if (!output->format) {
        output->format = best_format(preferences, plain_format(query, file), encoders);
        dropped = drop_foreign_options((char *)output->options, blurd_format_name(output->format),
                                       encoders);
    }
    for (; output < query->outputs + query->count; output++) {
        const char *options = output->options ? output->options : "";
        if (output->format == BLURD_FORMAT_JPEG && !output->quality &&
            !strcasestr(options, "quality") && !strspn(options, "0123456789"))
            output->quality = WEB_QUALITY;
    }
    return dropped;
}
