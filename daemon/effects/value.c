/* Parses numbers with units, choices, colours, regions and points. */
#include "effects/value.h"

#include "effects/suggest.h"
#include "proto/timecode.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *unit, *symbol;
    double factor;
} symbols[] = {
    {"pixels", "px", 1}, {"degrees", "deg", 1},    {"degrees", "°", 1},
    {"seconds", "s", 1}, {"seconds", "ms", 0.001}, {"hertz", "hz", 1},
};

/* What a number followed by `symbol` has to be multiplied by, or NaN. */
static double factor_of(const struct parameter *parameter, const char *symbol)
{
    if (!*symbol || (parameter->unit && strcasecmp(symbol, parameter->unit) == 0))
        return 1;
    for (int i = 0; parameter->unit && i < COUNT_OF(symbols); i++) {
        if (strcmp(parameter->unit, symbols[i].unit) == 0 &&
            strcasecmp(symbol, symbols[i].symbol) == 0)
            return symbols[i].factor;
    }
    bool is_share = parameter->type == PARAMETER_NUMBER && !parameter->unit;
    return strcmp(symbol, "%") == 0 && is_share ? 0.01 : NAN;
}

/* The daemon never calls setlocale, so the decimal mark is always a point. */
static bool read_number(const char *effect, const struct parameter *parameter,
                        const struct value *value, struct argument *argument, struct error *error)
{
    char shown[72];
    bool parsed = true;
    double *number = &argument->number;
    if (value->kind == VALUE_TEXT) {
        char *end;
        *number = strtod(value->text, &end);
        parsed = end != value->text;
        end += strspn(end, " ");
        snprintf(shown, sizeof shown, "%.64s", value->text);
        argument->is_share = parsed && parameter->relative && strcmp(end, "%") == 0;
        *number *= argument->is_share ? 0.01 : factor_of(parameter, end);
        if (*end == ':' && parameter->unit && strcmp(parameter->unit, "seconds") == 0)
            *number = timecode_read(value->text);
        if (argument->is_share)
            return (*number >= 0 && *number <= 1) ||
                   fail(error, ERROR_INVALID, "%s: %s=%s is out of range (0 to 100%%)", effect,
                        parameter->name, shown);
    } else {
        *number = value->number;
        snprintf(shown, sizeof shown, "%.15g", *number);
    }

    const char *problem = NULL;
    if (!parsed || isnan(*number))
        problem = "is not a number";
    else if (*number < parameter->min || *number > parameter->max)
        problem = "is out of range";
    else if (parameter->type == PARAMETER_INTEGER && *number != floor(*number))
        problem = "is not a whole number";
    if (!problem && parameter->step && fmod(*number, parameter->step) != 0)
        return fail(error, ERROR_INVALID, "%s: %s=%s is no multiple of %d", effect, parameter->name,
                    shown, parameter->step);
    if (!problem)
        return true;
    return fail(error, ERROR_INVALID, "%s: %s=%s %s (%.10g to %.10g%s%s)", effect, parameter->name,
                shown, problem, parameter->min, parameter->max, parameter->unit ? " " : "",
                parameter->unit ? parameter->unit : "");
}

/* Turns a spelling of a boolean into "yes" or "no". Other text is returned as it is. */
static const char *as_answer(const struct value *value)
{
    if (value->kind == VALUE_NUMBER)
        return value->number == 0 ? "no" : value->number == 1 ? "yes" : "";
    return parameter_answer(value->text);
}

static bool read_choice(const char *effect, const struct parameter *parameter,
                        const struct value *value, double *number, struct error *error)
{
    struct suggestion suggestion = {.word = value->kind == VALUE_TEXT ? value->text : ""};
    for (int i = 0; parameter->choices[i]; i++) {
        *number = i;
        if (strcasecmp(parameter->choices[i], suggestion.word) == 0 ||
            strcmp(parameter->choices[i], as_answer(value)) == 0)
            return true;
        suggestion_offer(&suggestion, parameter->choices[i]);
    }
    return fail(error, ERROR_INVALID, "%s: %s cannot be \"%.64s\"; %s", effect, parameter->name,
                suggestion.word, suggestion_text(&suggestion));
}

static bool read_colour(const char *effect, const char *key, const char *text, double *number,
                        struct error *error)
{
    const char *digits = text + (*text == '#');
    size_t length = strspn(digits, "0123456789abcdefABCDEF");
    if (digits[length] || (length != 3 && length != 4 && length != 6 && length != 8))
        return fail(error, ERROR_INVALID,
                    "%s: %s=%.64s is not a colour (RGB, RGBA, RRGGBB or RRGGBBAA, as text)", effect,
                    key, text);
    char full[] = "ffffffff";
    for (size_t i = 0; i < (length < 6 ? 2 * length : length); i++)
        full[i] = digits[length < 6 ? i / 2 : i];
    *number = (double)strtoul(full, NULL, 16);
    return true;
}

/* Makes a region from `count` numbers: left, top, width, height and any radii. */
static struct region region_from(const double numbers[8], int count)
{
    struct region region = {(float)numbers[0], (float)numbers[1], (float)(numbers[0] + numbers[2]),
                            .bottom = (float)(numbers[1] + numbers[3])};
    for (int i = 0; i < 4; i++)
        region.corners[i] = count == 4 ? NAN : (float)numbers[count == 5 ? 4 : 4 + i];
    return region;
}

static bool read_region(const char *effect, const struct parameter *parameter, const char *text,
                        struct argument *argument, struct error *error)
{
    double pixels[8] = {0}, shares[8] = {0};
    bool is_point = parameter->type == PARAMETER_POINT, valid = true;
    argument->is_nowhere = !is_point && strcmp(text, "nowhere") == 0;
    if (argument->is_nowhere)
        return true;
    int count = 0;
    char *end = (char *)text;
    for (; valid && count < 8 && (count == 0 || *end == '/'); count++) {
        const char *start = end + (count > 0);
        double number = strtod(start, &end);
        valid = end != start && fabs(number) <= 1e6;
        end += strspn(end, " ");
        bool is_share = *end == '%';
        (is_share ? shares : pixels)[count] = is_share ? number / 100 : number;
        end += is_share ? 1 : strncasecmp(end, "px", 2) == 0 ? 2 : 0;
        end += strspn(end, " ");
    }
    if (!valid || *end || (is_point ? count != 2 : count != 4 && count != 5 && count != 8))
        return fail(error, ERROR_INVALID, "%s: %s=%.64s is not %s, each within a million pixels",
                    effect, parameter->name, text,
                    is_point ? "X/Y" : "LEFT/TOP/WIDTH/HEIGHT and none, one or four radii");
    argument->region = region_from(pixels, count);
    argument->shares = region_from(shares, count);
    for (int i = 2; i < count; i++)
        valid &= pixels[i] >= 0 && shares[i] >= 0;
    return valid ||
           fail(error, ERROR_INVALID, "%s: region=%.64s has a negative size", effect, text);
}

bool value_read(const char *effect, const struct parameter *parameter, const struct value *value,
                struct argument *argument, struct error *error)
{
    if (value->kind == VALUE_NONE || (value->kind == VALUE_TEXT && !value->text[0]))
        return fail(error, ERROR_INVALID, "%s: %s has no value", effect, parameter->name);
    if (parameter->type == PARAMETER_IMAGE) {
        argument->image = value->image;
        return value->kind == VALUE_IMAGE ||
               fail(error, ERROR_INVALID,
                    "%s: %s takes an image, not its name; the daemon opens no files", effect,
                    parameter->name);
    }
    if (value->kind == VALUE_IMAGE)
        return fail(error, ERROR_INVALID, "%s: %s does not take a buffer", effect, parameter->name);
    const char *text = value->kind == VALUE_TEXT ? value->text : "a number";
    if (parameter->type == PARAMETER_COLOUR)
        return read_colour(effect, parameter->name, text, &argument->number, error);
    if (parameter->type == PARAMETER_REGION || parameter->type == PARAMETER_POINT)
        return read_region(effect, parameter, text, argument, error);
    if (parameter->type == PARAMETER_CHOICE)
        return read_choice(effect, parameter, value, &argument->number, error);
    return read_number(effect, parameter, value, argument, error);
}
