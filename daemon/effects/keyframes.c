/* Parses and interpolates keyframes. */
#include "effects/keyframes.h"

#include "proto/timecode.h"

#include <stdlib.h>
#include <string.h>

/* Times this close, in seconds, count as equal. A frame's time is a quotient, which may fall just
 * short of the time that was typed. */
#define SAME_TIME 1e-7

bool keyframes_are_given(const struct effect *effect, const struct value *value)
{
    return !effect->is_encoder && value->kind == VALUE_TEXT && strpbrk(value->text, "@~");
}

static bool can_change(const struct effect *effect, const struct parameter *parameter)
{
    return parameter->type != PARAMETER_CHOICE &&
           (effect->resizes ||
            (parameter != effect_parameter_at(effect, effect->parameter_count + SHARED_FROM) &&
             parameter != effect_parameter_at(effect, effect->parameter_count + SHARED_UNTIL)));
}

static bool read_keyframe(const char *effect, const struct parameter *parameter, char *text,
                          struct keyframe *keyframe, struct error *error)
{
    char *at = strchr(text, '@');
    keyframe->time = at ? timecode_read(at + 1) : NAN;
    if (!at || !(fabs(keyframe->time) <= TIMECODE_MAX))
        return fail(
            error, ERROR_INVALID,
            "%s: %s has the keyframe \"%.48s\", which is not VALUE@TIME, with a time such as "
            "1.5, 200ms or 1:02.5",
            effect, parameter->name, text);
    while (at > text && at[-1] == ' ')
        at--;
    *at = '\0';
    return value_read(effect, parameter,
                      &(struct value){VALUE_TEXT, .text = text + strspn(text, " ")},
                      &keyframe->value, error);
}

static bool check_order(const char *effect, const char *key, const struct keyframe *first,
                        const struct keyframe *last, struct error *error)
{
    if (last > first && last->time < last[-1].time)
        return fail(error, ERROR_INVALID, "%s: the keyframes of %s go back from %g to %g seconds",
                    effect, key, last[-1].time, last->time);
    if (last->value.is_share != first->value.is_share)
        return fail(error, ERROR_INVALID, "%s: the keyframes of %s mix pixels and percentages",
                    effect, key);
    return last == first || last->value.is_nowhere || last[-1].value.is_nowhere ||
           !isnan(*last->value.region.corners) == !isnan(*last[-1].value.region.corners) ||
           fail(error, ERROR_INVALID, "%s: give radii in every keyframe of %s, or in none", effect,
                key);
}

bool keyframes_read(const struct effect *effect, const struct parameter *parameter,
                    const char *text, struct argument *argument, struct error *error)
{
    if (!can_change(effect, parameter))
        return fail(error, ERROR_INVALID, "%s: %s takes no keyframes", effect->name,
                    parameter->name);
    size_t count = 1;
    for (const char *at = text; (at = strchr(at, '~')); at++)
        count++;
    char *copy = strdup(text), *rest = copy;
    argument->keyframes = calloc(count, sizeof *argument->keyframes);
    bool done = (copy && argument->keyframes) || fail_memory(error);
    while (done && rest) {
        struct keyframe *keyframe = &argument->keyframes[argument->keyframe_count++];
        done = read_keyframe(effect->name, parameter, strsep(&rest, "~"), keyframe, error) &&
               check_order(effect->name, parameter->name, argument->keyframes, keyframe, error);
    }
    free(copy);
    return done;
}

static double between(double from, double to, double share)
{
    return from + (to - from) * share;
}

static struct region region_between(struct region from, struct region to, double share)
{
    struct region region = {(float)between(from.left, to.left, share),
                            (float)between(from.top, to.top, share),
                            (float)between(from.right, to.right, share),
                            .bottom = (float)between(from.bottom, to.bottom, share)};
    for (int i = 0; i < 4; i++)
        region.corners[i] = (float)between(from.corners[i], to.corners[i], share);
    return region;
}

/* Interpolates premultiplied, so that a transparent colour lends none of its hue. */
static double colour_between(uint32_t from, uint32_t to, double share)
{
    double alpha = between(from & 255, to & 255, share);
    uint32_t colour = (uint32_t)lround(alpha);
    share = alpha > 0 ? share * (to & 255) / alpha : share;
    for (int shift = 8; shift < 32; shift += 8)
        colour |= (uint32_t)lround(between(from >> shift & 255, to >> shift & 255, share)) << shift;
    return colour;
}

static struct argument value_at(const struct call *call, const struct argument *argument,
                                double time)
{
    int low = 0;
    for (int high = argument->keyframe_count; high - low > 1;) {
        int middle = (low + high) / 2;
        *(argument->keyframes[middle].time <= time + SAME_TIME ? &low : &high) = middle;
    }
    const struct keyframe *from = &argument->keyframes[low], *to = from + 1;
    int ease = call_integer(call, call->effect->parameter_count + SHARED_EASE);
    struct argument value = from->value;
    if (low + 1 == argument->keyframe_count || time <= from->time || ease == EASE_HOLD ||
        from->value.is_nowhere || to->value.is_nowhere)
        return value;
    double share = (time - from->time) / (to->time - from->time);
    share = ease == EASE_SMOOTH ? share * share * (3 - 2 * share) : share;
    const struct parameter *parameter = effect_parameter_at(call->effect, argument->parameter);
    value.region = region_between(value.region, to->value.region, share);
    value.shares = region_between(value.shares, to->value.shares, share);
    value.number = parameter->type == PARAMETER_COLOUR
                       ? colour_between((uint32_t)value.number, (uint32_t)to->value.number, share)
                       : between(value.number, to->value.number, share);
    int step = max_int(parameter->step, 1);
    if (parameter->type == PARAMETER_INTEGER && !value.is_share)
        value.number = step * round(value.number / step);
    return value;
}

void call_seek(struct call *call, double clock)
{
    call->clock = clock;
    for (struct argument *at = call->arguments; at < call->arguments + call->argument_count; at++) {
        if (!at->keyframes)
            continue;
        struct argument value = value_at(call, at, clock);
        value.parameter = at->parameter;
        value.keyframes = at->keyframes;
        value.keyframe_count = at->keyframe_count;
        *at = value;
    }
}

double call_number_at(const struct call *call, int parameter, double time)
{
    const struct argument *argument = call_argument(call, parameter, 0);
    return argument && argument->keyframes ? value_at(call, argument, time).number
                                           : call_number(call, parameter);
}

bool call_has_keyframes(const struct call *call)
{
    for (int i = 0; i < call->argument_count; i++) {
        if (call->arguments[i].keyframes)
            return true;
    }
    return false;
}

static const struct argument *limit(const struct call *call, int which)
{
    return call_argument(call, call->effect->parameter_count + which, 0);
}

bool call_is_timed(const struct call *call)
{
    return call_has_keyframes(call) || limit(call, SHARED_FROM) || limit(call, SHARED_UNTIL);
}

bool call_is_on(const struct call *call)
{
    const struct argument *from = limit(call, SHARED_FROM), *until = limit(call, SHARED_UNTIL);
    return (!from || call->clock + SAME_TIME >= from->number) &&
           (!until || call->clock + SAME_TIME < until->number);
}
