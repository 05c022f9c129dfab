/* Turns results, errors and the daemon's tables into reply messages. */
#include "server/replies.h"

#include "base/counters.h"
#include "effects/region.h"
#include "server/dmabufs.h"
#include "server/layout.h"
#include "server/writing.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int send_reply(struct channel *channel, uint64_t id, Blurd__Reply__BodyCase kind,
                      Blurd__Reply *reply, const struct fd_list *fds)
{
    reply->base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&blurd__reply__descriptor);
    reply->id = id;
    reply->body_case = kind;
    return channel_send(channel, &reply->base, fds ? fds->fds : NULL, fds ? fds->count : 0);
}

int reply_error(struct channel *channel, uint64_t id, const struct error *error)
{
    Blurd__Error body = BLURD__ERROR__INIT;
    body.code = (Blurd__ErrorCode)error->code;
    body.message = (char *)error->message;
    return send_reply(channel, id, BLURD__REPLY__BODY_ERROR, &(Blurd__Reply){.error = &body}, NULL);
}

int reply_done(struct channel *channel, uint64_t id)
{
    Blurd__Empty body = BLURD__EMPTY__INIT;
    return send_reply(channel, id, BLURD__REPLY__BODY_DONE, &(Blurd__Reply){.done = &body}, NULL);
}

int reply_hello(struct channel *channel, uint64_t id, uint32_t version)
{
    Blurd__Hello body = BLURD__HELLO__INIT;
    body.version = version;
    return send_reply(channel, id, BLURD__REPLY__BODY_HELLO, &(Blurd__Reply){.hello = &body}, NULL);
}

struct described_output {
    Blurd__Rendered message;
    struct pixels_message pixels;
    Blurd__File file;
};

static void describe_output(struct described_output *to, const struct job *job,
                            const struct job_output *output, struct fd_list *fds)
{
    *to = (struct described_output){BLURD__RENDERED__INIT, .file = BLURD__FILE__INIT};
    to->message.width = (uint32_t)output->image.width;
    to->message.height = (uint32_t)output->image.height;
    to->file.fd = (uint32_t)fds->count;
    if (output->file) {
        /* The client shares this fd's position, which the encoder left at the end. */
        lseek(output->file->fd, 0, SEEK_SET);
        fds->fds[fds->count++] = output->file->fd;
        to->message.output_case = BLURD__RENDERED__OUTPUT_FILE;
        to->message.file = &to->file;
    } else if (!job->target && job->mode == JOB_RENDER) {
        fds->fds[fds->count++] = output->pixels->fd;
        to->message.output_case = BLURD__RENDERED__OUTPUT_PIXELS;
        to->message.pixels = layout_describe(&to->pixels, &output->image, to->file.fd);
    }
}

int reply_rendered(struct channel *channel, uint64_t id, const struct job *job)
{
    struct described_output outputs[JOB_MAX_OUTPUTS];
    Blurd__Rendered *list[JOB_MAX_OUTPUTS], body = BLURD__RENDERED__INIT;
    struct fd_list fds = {0};
    for (int i = 0; i < job->output_count; i++) {
        describe_output(&outputs[i], job, &job->outputs[i], &fds);
        list[i] = &outputs[i].message;
        if (!job->lists_outputs)
            body = *list[i];
    }
    body.identity = STAILQ_FIRST(&job->sources)->probe.identity;
    body.warnings = (char **)job->warnings;
    body.n_warnings = (size_t)job->warning_count;
    body.outputs = list;
    body.n_outputs = job->lists_outputs ? (size_t)job->output_count : 0;
    body.reach_x = (uint32_t)job->reach[0];
    body.reach_y = (uint32_t)job->reach[1];
    body.source_width = (uint32_t)STAILQ_FIRST(&job->sources)->full_size.x;
    body.source_height = (uint32_t)STAILQ_FIRST(&job->sources)->full_size.y;

    for (int i = 0; i < job->plan_count; i++)
        body.gpu_nanoseconds += job->plans[i].gpu_nanoseconds;
    Blurd__Fence fence = BLURD__FENCE__INIT;
    if (job->release_fence >= 0) {
        fence.fd = (uint32_t)fds.count;
        body.release_fence = &fence;
        fds.fds[fds.count++] = job->release_fence;
    }
    return send_reply(channel, id, BLURD__REPLY__BODY_RENDERED, &(Blurd__Reply){.rendered = &body},
                      &fds);
}

#define MAX_PARAMETERS 48
#define MAX_CHOICES 16

struct described_effect {
    Blurd__EffectDescription message;
    Blurd__ParameterDescription parameters[MAX_PARAMETERS], *list[MAX_PARAMETERS];
    char defaults[MAX_PARAMETERS][32];
    char choice_defaults[MAX_CHOICES][256], *choice_list[MAX_CHOICES];
};

static void print_value(char text[32], const struct parameter *parameter, double value)
{
    if (parameter->choices)
        snprintf(text, 32, "%s", parameter->choices[(int)value]);
    else if (parameter->type == PARAMETER_COLOUR)
        snprintf(text, 32, "%08x", (uint32_t)value);
    else
        snprintf(text, 32, "%g", value);
}

static void describe_parameter(Blurd__ParameterDescription *to, char default_text[32],
                               const struct parameter *from)
{
    blurd__parameter_description__init(to);
    to->name = (char *)from->name;
    to->type = (Blurd__ParameterType)from->type;
    to->unit = (char *)(from->unit ? from->unit : "");
    to->min = from->min;
    to->max = from->max;
    to->step = (uint32_t)from->step;
    to->useful = from->useful;
    to->frame = from->frame;
    to->of = (char *)(from->of ? from->of : "");
    to->required = from->required;
    to->repeats = (uint32_t)from->repeats;
    to->help = (char *)from->help;
    to->choices = (char **)from->choices;
    while (from->choices && from->choices[to->n_choices])
        to->n_choices++;

    to->default_text = default_text;
    if (from->type == PARAMETER_COLOUR
            ? from->fallback > 0
            : from->type < PARAMETER_IMAGE && !from->required && (from->choices || !from->optional))
        print_value(default_text, from, from->fallback);
}

static void describe_choice_defaults(struct described_effect *to, const struct effect *from)
{
    Blurd__ParameterDescription *key = to->list[from->defaults.key];
    key->choice_defaults = to->choice_list;
    key->n_choice_defaults = key->n_choices;
    for (int i = 0; i < MAX_CHOICES; i++)
        to->choice_list[i] = to->choice_defaults[i];
    for (int i = 0; i < from->defaults.count; i++) {
        const struct choice_default *row = &from->defaults.list[i];
        char value[32], *text = to->choice_defaults[row->choice];
        size_t used = strlen(text);
        print_value(value, &from->parameters[row->key], row->value);
        snprintf(text + used, sizeof to->choice_defaults[0] - used, "%s%s=%s", used ? "," : "",
                 from->parameters[row->key].name, value);
    }
}

static void describe_effect(struct described_effect *to, const struct effect *from)
{
    blurd__effect_description__init(&to->message);
    to->message.name = (char *)from->name;
    to->message.summary = (char *)from->summary;
    to->message.alias = (char *)(from->alias ? from->alias : "");
    to->message.example = (char *)from->example;
    to->message.frames_before = (uint32_t)from->frames_before;
    to->message.frames_after = (uint32_t)from->frames_after;
    to->message.has_clock = from->has_clock;
    to->message.moves = from->moves || from->resizes;
    to->message.parameters = to->list;
    to->message.n_parameters = (size_t)min_int(effect_parameter_count(from), MAX_PARAMETERS);
    for (size_t i = 0; i < to->message.n_parameters; i++) {
        to->list[i] = &to->parameters[i];
        describe_parameter(to->list[i], to->defaults[i], effect_parameter_at(from, (int)i));
        to->list[i]->shared = (int)i >= from->parameter_count && !from->resizes;
    }
    if (from->defaults.count)
        describe_choice_defaults(to, from);
}

int reply_description(struct channel *channel, uint64_t id, uint32_t encodings)
{
    Blurd__Description body = BLURD__DESCRIPTION__INIT;
    int total = effect_count + encoder_count, count = 0, status = ENOMEM;
    Blurd__EffectDescription **list = calloc((size_t)total, sizeof(Blurd__EffectDescription *));
    struct described_effect *described = calloc((size_t)total, sizeof *described);
    if (list && described) {
        for (int i = 0; i < total; i++) {
            const struct encoder *encoder = i < effect_count ? NULL : &encoders[i - effect_count];
            if (encoder && !(encodings >> encoder->encoding & 1))
                continue;
            struct effect effect = encoder ? encoder_as_effect(encoder) : *effects[i];
            describe_effect(&described[i], &effect);
            list[count++] = &described[i].message;
        }
        body.effects = list;
        body.n_effects = (size_t)effect_count;
        body.encoders = list + effect_count;
        body.n_encoders = (size_t)(count - effect_count);
        status = send_reply(channel, id, BLURD__REPLY__BODY_DESCRIPTION,
                            &(Blurd__Reply){.description = &body}, NULL);
    }
    free(described);
    free(list);
    return status;
}

#define MAX_LAYOUTS 1024

struct layouts {
    size_t count;
    Blurd__DmabufLayout messages[MAX_LAYOUTS], *list[MAX_LAYOUTS];
};

static void add_layout(void *user, struct dmabuf_support layout, bool direct)
{
    struct layouts *layouts = user;
    if (layouts->count == MAX_LAYOUTS)
        return;
    Blurd__DmabufLayout *message = &layouts->messages[layouts->count];
    blurd__dmabuf_layout__init(message);
    message->fourcc = layout.fourcc;
    message->modifier = layout.modifier;
    message->readable = message->writable = true;
    message->direct = direct;
    layouts->list[layouts->count++] = message;
}

int reply_info(struct channel *channel, uint64_t id, const struct backends *backends)
{
    const struct executor *executor = backends_main(backends);
    Blurd__Info body = BLURD__INFO__INIT;
    char *reasons[METHODS + 1];
    body.cpu_reasons = reasons;
    if (backends_why_no_gpu(backends))
        reasons[body.n_cpu_reasons++] = (char *)backends_why_no_gpu(backends);
    for (int method = 0; method < METHODS; method++) {
        if (backends->refused & 1U << method)
            reasons[body.n_cpu_reasons++] = (char *)backends->why_refused[method].message;
    }
    struct layouts layouts;
    layouts.count = 0;
    dmabufs_list(executor, add_layout, &layouts);
    body.n_dmabuf_layouts = layouts.count;
    body.dmabuf_layouts = layouts.list;
    body.render_node = (char *)executor->render_node;
    body.version = BLURD_VERSION;
    body.backend = (char *)executor->name;
    body.device = (char *)executor->device;
    body.pid = (uint32_t)getpid();
    body.image_allocations = counters.image_allocations;
    body.shader_compiles = counters.shader_compiles;
    body.buffer_mappings = counters.buffer_mappings;
    return send_reply(channel, id, BLURD__REPLY__BODY_INFO, &(Blurd__Reply){.info = &body}, NULL);
}
