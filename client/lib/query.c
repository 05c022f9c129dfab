/* Questions to the daemon: its effects, info and statistics, and a file's identity. The strings of
 * an answer point into the reply, which the connection keeps. */
#include "lib/buffer.h"

#include <stdlib.h>

static Blurd__Reply *send_question(struct blurd *blurd, Blurd__Request request,
                                   Blurd__Reply__BodyCase expected, struct blurd_error *error)
{
    /* A callback that runs during the wait may disconnect. */
    connection_retain(blurd);
    Blurd__Reply *reply = connection_ask(blurd, &request, expected, error);
    if (reply && blurd->end.code == BLURD_ERROR_CANCELLED) {
        set_error(error, blurd->end.code, "%s", blurd->end.message);
        blurd__reply__free_unpacked(reply, NULL);
        reply = NULL;
    }
    connection_release(blurd);
    return reply;
}

static Blurd__Reply *ask(struct blurd *blurd, Blurd__Request__BodyCase kind,
                         Blurd__Reply__BodyCase expected, struct blurd_error *error)
{
    Blurd__Empty empty = BLURD__EMPTY__INIT;
    Blurd__Request request = BLURD__REQUEST__INIT;
    request.body_case = kind;
    request.info = &empty; /* the body is a union, so this serves for `stats` too */
    return send_question(blurd, request, expected, error);
}

const struct blurd_identity *blurd_identify(struct blurd *blurd, struct blurd_buffer *file,
                                            struct blurd_error *error)
{
    if (!buffer_register(file, blurd, error))
        return NULL;
    Blurd__Render render = BLURD__RENDER__INIT;
    render.input = file->id;
    render.mode = BLURD__MODE__MODE_IDENTIFY;
    Blurd__Request request = BLURD__REQUEST__INIT;
    request.body_case = BLURD__REQUEST__BODY_RENDER;
    request.render = &render;
    Blurd__Reply *reply = send_question(blurd, request, BLURD__REPLY__BODY_RENDERED, error);
    if (!reply)
        return NULL;
    protobuf_c_message_free_unpacked((ProtobufCMessage *)blurd->identity_reply, NULL);
    blurd->identity_reply = reply;
    const Blurd__Identity *found = reply->rendered->identity;
    if (!found)
        return fail_null(error, BLURD_ERROR_PROTOCOL,
                         "the daemon's reply lacks the file's identity");
    blurd->identity = (struct blurd_identity){
        .width = reply->rendered->source_width,
        .height = reply->rendered->source_height,
        .format = found->format,
        .colour = found->colour,
        .bits = found->bits,
        .floating = found->floating,
        .has_alpha = found->has_alpha,
        .frames = found->frames,
        .beyond_srgb = found->beyond_srgb,
        .extras = found->extras,
        .pass_count = found->n_passes,
        .passes = (const char *const *)found->passes,
    };
    return &blurd->identity;
}

const struct blurd_info *blurd_get_info(struct blurd *blurd, struct blurd_error *error)
{
    Blurd__Reply *reply = ask(blurd, BLURD__REQUEST__BODY_INFO, BLURD__REPLY__BODY_INFO, error);
    if (!reply)
        return NULL;
    size_t count = reply->info->n_dmabuf_layouts;
    struct blurd_dmabuf_layout *layouts = calloc(count + 1, sizeof *layouts);
    if (!layouts) {
        blurd__reply__free_unpacked(reply, NULL);
        return fail_null(error, OUT_OF_MEMORY);
    }
    for (size_t i = 0; i < count; i++) {
        const Blurd__DmabufLayout *from = reply->info->dmabuf_layouts[i];
        layouts[i] = (struct blurd_dmabuf_layout){from->modifier, from->fourcc, from->readable,
                                                  from->writable, from->direct};
    }
    free(blurd->layouts);
    blurd->layouts = layouts;
    protobuf_c_message_free_unpacked((ProtobufCMessage *)blurd->info_reply, NULL);
    blurd->info_reply = reply;
    blurd->info = (struct blurd_info){
        .version = reply->info->version,
        .backend = reply->info->backend,
        .device = reply->info->device,
        .socket = blurd->socket,
        .protocol = blurd->protocol,
        .pid = reply->info->pid,
        .image_allocations = reply->info->image_allocations,
        .shader_compiles = reply->info->shader_compiles,
        .buffer_mappings = reply->info->buffer_mappings,
        .render_node = *reply->info->render_node ? reply->info->render_node : NULL,
        .dmabuf_layout_count = count,
        .dmabuf_layouts = layouts,
        .cpu_reason_count = reply->info->n_cpu_reasons,
        .cpu_reasons = (const char *const *)reply->info->cpu_reasons,
    };
    return &blurd->info;
}

const struct blurd_figure *blurd_get_stats(struct blurd *blurd, struct blurd_error *error)
{
    Blurd__Reply *reply = ask(blurd, BLURD__REQUEST__BODY_STATS, BLURD__REPLY__BODY_STATS, error);
    if (!reply)
        return NULL;
    struct blurd_figure *figures = calloc(reply->stats->n_figures + 1, sizeof *figures);
    if (!figures) {
        blurd__reply__free_unpacked(reply, NULL);
        return fail_null(error, OUT_OF_MEMORY);
    }
    for (size_t i = 0; i < reply->stats->n_figures; i++)
        figures[i] =
            (struct blurd_figure){reply->stats->figures[i]->name, reply->stats->figures[i]->value};
    free(blurd->figures);
    protobuf_c_message_free_unpacked((ProtobufCMessage *)blurd->stats_reply, NULL);
    blurd->stats_reply = reply;
    return blurd->figures = figures;
}

/* A description is one zeroed allocation, cut into pieces of sizes rounded up for alignment. */
static size_t rounded(size_t bytes)
{
    return (bytes + sizeof(double) - 1) / sizeof(double) * sizeof(double);
}

static void *cut(char **memory, size_t bytes)
{
    *memory += rounded(bytes);
    return *memory - rounded(bytes);
}

static size_t list_size(size_t count)
{
    return rounded((count + 1) * sizeof(void *));
}

static size_t description_size(Blurd__EffectDescription *const *entries, size_t count)
{
    size_t size = list_size(count);
    for (size_t e = 0; e < count; e++) {
        const Blurd__EffectDescription *effect = entries[e];
        size += rounded(sizeof(struct blurd_effect)) + list_size(effect->n_parameters);
        for (size_t p = 0; p < effect->n_parameters; p++)
            size += rounded(sizeof(struct blurd_parameter)) +
                    list_size(effect->parameters[p]->n_choices) +
                    list_size(effect->parameters[p]->n_choice_defaults);
    }
    return size;
}

static const char *const *copy_list(char **memory, char *const *texts, size_t count)
{
    const char **list = cut(memory, list_size(count));
    for (size_t i = 0; i < count; i++)
        list[i] = texts[i];
    return list;
}

static const struct blurd_parameter *copy_parameter(char **memory,
                                                    const Blurd__ParameterDescription *from)
{
    const char *const *choices = copy_list(memory, from->choices, from->n_choices);
    const char *const *defaults = copy_list(memory, from->choice_defaults, from->n_choice_defaults);
    struct blurd_parameter *parameter = cut(memory, sizeof *parameter);
    *parameter = (struct blurd_parameter){
        .name = from->name,
        .help = from->help,
        .unit = from->unit,
        .default_text = from->default_text,
        .type = (enum blurd_type)from->type,
        .required = from->required,
        .repeats = from->repeats,
        .shared = from->shared,
        .min = from->min,
        .max = from->max,
        .step = from->step,
        .useful = from->useful,
        .choices = choices,
        .frame = from->frame,
        .of = from->of,
        .choice_defaults = defaults,
    };
    return parameter;
}

static const struct blurd_effect *copy_effect(char **memory, const Blurd__EffectDescription *from)
{
    const struct blurd_parameter **parameters = cut(memory, list_size(from->n_parameters));
    for (size_t i = 0; i < from->n_parameters; i++)
        parameters[i] = copy_parameter(memory, from->parameters[i]);
    struct blurd_effect *effect = cut(memory, sizeof *effect);
    *effect = (struct blurd_effect){from->name,         from->summary,   from->example,
                                    parameters,         from->alias,     from->frames_before,
                                    from->frames_after, from->has_clock, from->moves};
    return effect;
}

static const struct blurd_effect *const *describe(struct blurd *blurd, bool of_encoders,
                                                  struct blurd_error *error)
{
    struct description *kept = of_encoders ? &blurd->encoders : &blurd->effects;
    if (kept->list)
        return kept->list;
    Blurd__Empty empty = BLURD__EMPTY__INIT;
    Blurd__Request request = BLURD__REQUEST__INIT;
    request.body_case = BLURD__REQUEST__BODY_DESCRIBE;
    request.describe = &empty;
    request.effects_only = !of_encoders;
    Blurd__Reply *reply = send_question(blurd, request, BLURD__REPLY__BODY_DESCRIPTION, error);
    if (!reply)
        return NULL;
    const Blurd__Description *all = reply->description;
    Blurd__EffectDescription *const *entries = of_encoders ? all->encoders : all->effects;
    size_t count = of_encoders ? all->n_encoders : all->n_effects;
    /* A callback that ran during the wait may have fetched the list already. */
    char *memory = kept->list ? NULL : calloc(1, description_size(entries, count));
    if (!memory) {
        blurd__reply__free_unpacked(reply, NULL);
        return kept->list ? kept->list : fail_null(error, OUT_OF_MEMORY);
    }
    *kept = (struct description){reply, cut(&memory, list_size(count))};
    for (size_t i = 0; i < count; i++)
        kept->list[i] = copy_effect(&memory, entries[i]);
    return kept->list;
}

const struct blurd_effect *const *blurd_describe(struct blurd *blurd, struct blurd_error *error)
{
    return describe(blurd, false, error);
}

const struct blurd_effect *const *blurd_describe_encoders(struct blurd *blurd,
                                                          struct blurd_error *error)
{
    return describe(blurd, true, error);
}
