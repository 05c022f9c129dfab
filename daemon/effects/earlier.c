/* Takes an effect's other images through the effects before it, or refuses them. */
#include "effects/earlier.h"

#include "effects/keyframes.h"
#include "effects/region.h"

static const char *key_name(const struct call *call, int parameter)
{
    return effect_parameter_at(call->effect, parameter)->name;
}

static bool is_about_one_frame(const struct call *call)
{
    bool has_pass = false;
    for (int i = 0; i < call->argument_count; i++)
        has_pass |= call->arguments[i].image &&
                    effect_parameter_at(call->effect, call->arguments[i].parameter)->pass;
    return has_pass || call->effect->frames_before || call->effect->has_clock ||
           call_is_timed(call);
}

struct pass *call_neighbour(struct plan *plan, const struct call *call, int parameter)
{
    const struct image *image = call_image(call, parameter);
    struct pass *pass = plan_typed_source(plan, image, TYPE_COLOUR);
    if (!pass || image->width != call->first_size.x || image->height != call->first_size.y)
        return pass;
    for (const struct call *done = NULL; pass && done != call->earlier;) {
        const struct call *next = call->earlier;
        while (next->earlier != done)
            next = next->earlier;
        if (is_about_one_frame(next)) {
            error_set(
                &plan->error, ERROR_INVALID,
                "%s: %s cannot go through %s, which differs from frame to frame; put %s first",
                call->effect->name, key_name(call, parameter), next->effect->name,
                call->effect->name);
            return NULL;
        }
        /* Only the input itself may have been decoded smaller, so the neighbour has no
         * `loading`. */
        struct call repeat = *next;
        repeat.loading = (struct loading){0};
        pass = call_lower(plan, pass, &repeat);
        done = next;
    }
    return pass;
}

bool call_check_in_place(const struct call *call, int parameter, struct error *error)
{
    const struct argument *argument = call_argument(call, parameter, 0);
    for (const struct call *at = call->earlier;
         at && call_image(call, parameter) && argument->is_implied; at = at->earlier) {
        if (effect_moves_things(at->effect))
            return fail(error, ERROR_INVALID,
                        "%s: the file's %s pass no longer fits the picture after %s; put %s first",
                        call->effect->name, effect_parameter_at(call->effect, parameter)->pass,
                        at->effect->name, call->effect->name);
    }
    return true;
}

const struct call *call_earlier_exposure(const struct call *call, struct error *error)
{
    const struct call *at = call->earlier, *mover = NULL;
    for (; at && !at->outcome->exposure; at = at->earlier)
        mover = effect_moves_things(at->effect) ? at : mover;
    if (at && mover)
        error_set(error, ERROR_INVALID,
                  "%s: the depth cannot follow %s through %s; put %s before that",
                  call->effect->name, at->effect->name, mover->effect->name, call->effect->name);
    return mover ? NULL : at;
}
