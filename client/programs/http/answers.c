/* Builds responses: errors, descriptions of effects, and results. */
#include "http/answers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

struct answer answer_with(struct answer answer, const char *name, const char *value)
{
    if (answer.response)
        MHD_add_response_header(answer.response, name, value);
    return answer;
}

static struct answer set_media_type(struct answer answer, const char *media_type)
{
    answer_with(answer, "X-Content-Type-Options", "nosniff");
    return answer_with(answer, MHD_HTTP_HEADER_CONTENT_TYPE, media_type);
}

struct answer answer_bytes(void *bytes, size_t size, enum MHD_ResponseMemoryMode mode,
                           const char *media_type)
{
    struct answer answer = {
        MHD_HTTP_OK, bytes ? MHD_create_response_from_buffer(size, bytes, mode) : NULL, size, NULL};
    if (!answer.response && mode == MHD_RESPMEM_MUST_FREE)
        free(bytes);
    return set_media_type(answer, media_type);
}

struct answer answer_empty(unsigned status)
{
    return (struct answer){status, MHD_create_response_from_buffer(0, "", MHD_RESPMEM_PERSISTENT),
                           0, NULL};
}

struct answer answer_text(char *text, size_t size, const char *media_type)
{
    return answer_bytes(text, size, MHD_RESPMEM_MUST_FREE, media_type);
}

struct answer answer_json(unsigned status, json_t *json)
{
    char *text = json_dumps(json, JSON_REAL_PRECISION(12));
    json_decref(json);
    size_t size = text ? strlen(text) + 1 : 0;
    if (text)
        text[size - 1] = '\n';
    struct answer answer = answer_text(text, size, "application/json");
    answer.status = status;
    return answer;
}

json_t *json_message(const char *message)
{
    json_t *json = json_string(message);
    if (json)
        return json;
    char plain[sizeof(struct blurd_error)];
    snprintf(plain, sizeof plain, "%s", message);
    for (char *at = plain; *at; at++) {
        if (*at & 0x80)
            *at = '?';
    }
    return json_string(plain);
}

struct answer answer_refusal(unsigned status, const char *code, const char *message)
{
    struct answer answer = answer_json(
        status, json_pack("{s:s, s:o}", "error", code, "message", json_message(message)));
    return status == MHD_HTTP_SERVICE_UNAVAILABLE
               ? answer_with(answer, MHD_HTTP_HEADER_RETRY_AFTER, "1")
               : answer;
}

struct answer answer_error(const struct blurd_error *error)
{
    switch ((int)error->code) {
    case ERROR_FORBIDDEN:
        return answer_refusal(MHD_HTTP_FORBIDDEN, "forbidden", error->message);
    case ERROR_NOT_FOUND:
        return answer_refusal(MHD_HTTP_NOT_FOUND, "missing", error->message);
    case ERROR_ORIGIN:
        return answer_refusal(MHD_HTTP_BAD_GATEWAY, "origin", error->message);
    case BLURD_ERROR_INVALID:
    case BLURD_ERROR_BUFFER:
        return answer_refusal(MHD_HTTP_BAD_REQUEST, "invalid", error->message);
    case BLURD_ERROR_IMAGE:
        return answer_refusal(MHD_HTTP_BAD_REQUEST, "image", error->message);
    case BLURD_ERROR_LIMIT:
        return answer_refusal(MHD_HTTP_CONTENT_TOO_LARGE, "limit", error->message);
    case BLURD_ERROR_FORMAT:
        return answer_refusal(MHD_HTTP_UNSUPPORTED_MEDIA_TYPE, "format", error->message);
    case BLURD_ERROR_UNSUPPORTED:
        return answer_refusal(MHD_HTTP_NOT_IMPLEMENTED, "unsupported", error->message);
    case BLURD_ERROR_BUSY:
    case BLURD_ERROR_RESOURCES:
        return answer_refusal(MHD_HTTP_SERVICE_UNAVAILABLE, "busy", error->message);
    case BLURD_ERROR_CANCELLED:
    case BLURD_ERROR_DISCONNECTED:
    case BLURD_ERROR_NO_DAEMON:
    case BLURD_ERROR_TIMEOUT:
        return answer_refusal(MHD_HTTP_SERVICE_UNAVAILABLE, "unavailable", error->message);
    case BLURD_ERROR_DEADLINE:
        return answer_refusal(MHD_HTTP_GATEWAY_TIMEOUT, "timeout", error->message);
    default:
        return answer_refusal(MHD_HTTP_INTERNAL_SERVER_ERROR, "internal", error->message);
    }
}

static const char *unless_empty(const char *text)
{
    return *text ? text : NULL;
}

static json_t *list_unless_empty(const char *const *texts)
{
    json_t *list = *texts ? json_array() : NULL;
    for (; *texts; texts++)
        json_array_append_new(list, json_string(*texts));
    return list;
}

static json_t *describe_parameter(const struct blurd_parameter *parameter)
{
    static const char *const types[] = {"unknown", "number", "integer", "choice",
                                        "image",   "colour", "region",  "point"};
    bool numeric = parameter->type == BLURD_TYPE_NUMBER || parameter->type == BLURD_TYPE_INTEGER;
    return json_pack(
        "{s:s, s:s, s:b, s:b, s:s*, s:s*, s:o*, s:o*, s:o*, s:o*, s:o*, s:o*, s:b, s:s}", "name",
        parameter->name, "type",
        types[(int)parameter->type < COUNT_OF(types) ? parameter->type : 0], "required",
        parameter->required, "repeats", parameter->repeats > 0, "default",
        unless_empty(parameter->default_text), "unit", unless_empty(parameter->unit), "min",
        numeric ? json_real(parameter->min) : NULL, "max",
        numeric ? json_real(parameter->max) : NULL, "choices",
        list_unless_empty(parameter->choices), "choice_defaults",
        list_unless_empty(parameter->choice_defaults), "useful",
        parameter->useful > 0 ? json_real(parameter->useful) : NULL, "step",
        parameter->step ? json_integer(parameter->step) : NULL, "shared", parameter->shared, "help",
        parameter->help);
}

static json_t *describe_effects(const struct blurd_effect *const *effects)
{
    json_t *list = json_array();
    for (; *effects; effects++) {
        json_t *parameters = json_array();
        for (const struct blurd_parameter *const *at = (*effects)->parameters; *at; at++)
            json_array_append_new(parameters, describe_parameter(*at));
        json_array_append_new(list, json_pack("{s:s, s:s, s:s, s:o}", "name", (*effects)->name,
                                              "summary", (*effects)->summary, "example",
                                              (*effects)->example, "parameters", parameters));
    }
    return list;
}

struct answer answer_effects(const struct blurd_effect *const *effects,
                             const struct blurd_effect *const *encoders)
{
    json_t *formats = describe_effects(encoders), *format;
    size_t index;
    json_array_foreach(formats, index, format)
    {
        enum blurd_format code = blurd_format_named(encoders[index]->name);
        json_object_set_new(
            format, "extension",
            format_is_placeholder(code) ? json_null() : json_string(blurd_format_extension(code)));
    }
    return answer_json(MHD_HTTP_OK, json_pack("{s:o, s:o}", "effects", describe_effects(effects),
                                              "formats", formats));
}

static json_t *describe_output(const struct blurd_buffer *output)
{
    const struct blurd_layout *layout = blurd_buffer_layout(output);
    const char *format = blurd_format_name(layout->format);
    if (format_is_placeholder(layout->format))
        return json_pack("{s:s%}", format, blurd_buffer_data(output), blurd_buffer_size(output));
    return json_pack("{s:s, s:i, s:i, s:I}", "format", format, "width", layout->width, "height",
                     layout->height, "bytes", (json_int_t)blurd_buffer_size(output));
}

static json_t *describe_source(const struct blurd_result *result)
{
    return json_pack("{s:i, s:i}", "width", result->source_width, "height", result->source_height);
}

static void print_parts(FILE *to, const char *boundary, const struct blurd_result *result)
{
    json_t *outputs = json_array();
    for (size_t i = 0; i < result->output_count; i++)
        json_array_append_new(outputs, describe_output(result->outputs[i]));
    json_t *info = json_pack("{s:o, s:o}", "source", describe_source(result), "outputs", outputs);
    fprintf(to,
            "--%s\r\nContent-Disposition: form-data; name=\"info\"\r\n"
            "Content-Type: application/json\r\n\r\n",
            boundary);
    json_dumpf(info, to, 0);
    json_decref(info);

    for (size_t i = 0; i < result->output_count; i++) {
        const struct blurd_buffer *output = result->outputs[i];
        enum blurd_format format = blurd_buffer_layout(output)->format;
        fprintf(to, "\r\n--%s\r\nContent-Disposition: form-data; name=\"%zu\"", boundary, i);
        if (!format_is_placeholder(format))
            fprintf(to, "; filename=\"%zu.%s\"", i, blurd_format_name(format));
        fprintf(to, "\r\nContent-Type: %s\r\n\r\n", blurd_format_media_type(format));
        fwrite(blurd_buffer_data(output), 1, blurd_buffer_size(output), to);
    }
    fprintf(to, "\r\n--%s--\r\n", boundary);
}

static bool print_body(FILE *to, struct body *body, const struct query *query,
                       const struct blurd_result *result)
{
    const struct blurd_buffer *output = result->outputs[0];
    const char *type = "application/json";
    if (query->listed) {
        /* The boundary is random, so that no image can be crafted to contain it. */
        uint64_t unique[2];
        if (getrandom(unique, sizeof unique, 0) < 0)
            return false;
        snprintf(body->media_type, sizeof body->media_type,
                 "multipart/form-data; boundary=%016" PRIx64 "%016" PRIx64, unique[0], unique[1]);
        print_parts(to, strchr(body->media_type, '=') + 1, result);
        return true;
    }
    if (query->route == ROUTE_PLACEHOLDER) {
        json_t *json = describe_output(output);
        json_object_set_new(json, "source", describe_source(result));
        json_dumpf(json, to, 0);
        json_decref(json);
        fputc('\n', to);
    } else {
        type = blurd_format_media_type(blurd_buffer_layout(output)->format);
        fwrite(blurd_buffer_data(output), 1, blurd_buffer_size(output), to);
    }
    snprintf(body->media_type, sizeof body->media_type, "%s", type);
    return true;
}

struct body *body_create(const struct query *query, const struct blurd_result *result,
                         uint64_t *held)
{
    struct body *body = calloc(1, sizeof *body);
    FILE *stream = body ? open_memstream(&body->bytes, &body->size) : NULL;
    if (!stream) {
        free(body);
        return NULL;
    }
    bool complete = print_body(stream, body, query, result) && !ferror(stream);
    complete &= fclose(stream) == 0;
    body->references = 1;
    body->held = held;
    *held += body->size;
    if (complete)
        return body;
    body_release(body);
    return NULL;
}

void body_release(void *pointer)
{
    struct body *body = pointer;
    if (!body || --body->references > 0)
        return;
    *body->held -= body->size;
    free(body->bytes);
    free(body);
}

static void add_number(struct answer answer, const char *name, uint32_t number)
{
    char digits[16];
    snprintf(digits, sizeof digits, "%" PRIu32, number);
    answer_with(answer, name, digits);
}

struct answer answer_result(const struct query *query, const struct blurd_result *result,
                            struct body *body)
{
    const struct blurd_layout *layout = blurd_buffer_layout(result->outputs[0]);
    struct answer answer = {MHD_HTTP_OK,
                            MHD_create_response_from_buffer_with_free_callback_cls(
                                body->size, body->bytes, body_release, body),
                            body->size, body};
    body->references += answer.response != NULL;
    set_media_type(answer, body->media_type);
    if (!query->listed && !format_is_placeholder(layout->format)) {
        add_number(answer, "Blurd-Width", layout->width);
        add_number(answer, "Blurd-Height", layout->height);
    }
    for (size_t i = 0; i < result->warning_count; i++)
        answer_with(answer, "Blurd-Warning", result->warnings[i]);
    add_number(answer, "Blurd-Source-Width", result->source_width);
    add_number(answer, "Blurd-Source-Height", result->source_height);
    return answer;
}
