/* The parser for grammar.h. An effect is name[:key=value,key=value...], where a backslash escapes
 * the next character. The first value may go without its key. */
#include "lib/grammar.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-"

struct scanner {
    const char *at;
    char *to;  /* where the next word is written */
    char stop; /* what ended the last word: a delimiter, '\0', or a backslash with nothing after */
};

/* Reads up to one of `delimiters`, dropping unescaped blanks at both ends. */
static char *scan(struct scanner *scanner, const char *delimiters)
{
    char *word = scanner->to, *end = word;
    const char *at = scanner->at + strspn(scanner->at, BLANKS);
    for (; !strchr(delimiters, *at) && !(at[0] == '\\' && !at[1]); at++) {
        bool escaped = *at == '\\';
        at += escaped;
        *scanner->to++ = *at;
        if (escaped || !strchr(BLANKS, *at))
            end = scanner->to;
    }
    *end = '\0';
    scanner->to = end + 1;
    scanner->stop = *at;
    scanner->at = *at ? at + 1 : at;
    return word;
}

/* Lowers ASCII letters in place. tolower would follow the locale, and get I wrong in Turkish. */
static char *lowered(char *word)
{
    for (char *at = word; *at; at++) {
        if (*at >= 'A' && *at <= 'Z')
            *at += 'a' - 'A';
    }
    return word;
}

static bool parse_arguments(struct scanner *scanner, Blurd__Effect *effect,
                            struct blurd_error *error)
{
    while (scanner->stop == ':' || scanner->stop == ',') {
        bool first = scanner->stop == ':';
        char *key = scan(scanner, "=,");
        bool bare = scanner->stop != '=';
        if (!*key && bare)
            continue;
        if (!*key || (bare && !first))
            return fail(error, BLURD_ERROR_INVALID, "%s: \"%s\" is not key=value%s", effect->name,
                        *key ? key : "=",
                        *key ? " (decimals take a point, and a comma in a name is \\,)" : "");
        if (!effect_add_text(effect, bare ? "" : lowered(key), bare ? key : scan(scanner, ",")))
            return fail(error, OUT_OF_MEMORY);
    }
    return !scanner->stop ||
           fail(error, BLURD_ERROR_INVALID, "%s: the last backslash escapes nothing", effect->name);
}

Blurd__Effect *effect_parse(const char *text, struct blurd_error *error)
{
    char *words = malloc(strlen(text) + 2);
    if (!words)
        return fail_null(error, OUT_OF_MEMORY);
    struct scanner scanner = {.at = text, .to = words};
    const char *name = lowered(scan(&scanner, ":=,"));

    Blurd__Effect *effect = NULL;
    if (!*name || scanner.stop == '=' || scanner.stop == ',') {
        set_error(error, BLURD_ERROR_INVALID,
                  "\"%.200s\" is not an effect: write name:key=value,key=value as one argument",
                  text);
    } else if (!(effect = effect_create(name))) {
        set_error(error, OUT_OF_MEMORY);
    } else if (!parse_arguments(&scanner, effect, error)) {
        effect_destroy(effect);
        effect = NULL;
    }
    free(words);
    return effect;
}

/* Whether a word starts an effect, and is not the rest of a value. With `may_be_bare`, a name with
 * no colon counts too. */
static bool starts_effect(const char *word, bool may_be_bare)
{
    const char *end = word + strspn(word, LETTERS);
    if (end == word || *end != ':')
        return end > word && may_be_bare && strchr(BLANKS, *end) && end[strspn(end, BLANKS)] != '=';
    const char *key = end + 1 + strspn(end + 1, BLANKS);
    bool is_number = strspn(key + (*key == '-'), "0123456789.");
    key += strspn(key, LETTERS);
    return strchr(BLANKS, end[1]) || is_number || may_be_bare || key[strspn(key, BLANKS)] == '=';
}

size_t effect_length(const char *text)
{
    const char *at = text + strspn(text, BLANKS), *value = NULL;
    for (char last = '\0'; *at; at++) {
        size_t blanks = strspn(at, BLANKS);
        bool may_be_bare = !value || value + strspn(value, BLANKS "0123456789.-/@~") > at;
        if (blanks && last != '=' && last != ',' && starts_effect(at + blanks, may_be_bare))
            return (size_t)(at + blanks - text);
        at += blanks ? blanks - 1 : 0;
        last = *at;
        if (*at == '=' || (*at == ':' && !value))
            value = at + 1;
        at += *at == '\\' && at[1];
    }
    return (size_t)(at - text);
}
