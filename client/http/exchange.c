#include "http/exchange.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "http/answers.h"

struct exchange {
    struct gateway *gateway;
    struct MHD_Connection *connection;
    struct peer *peer;
    enum route route;
    struct query query;
    struct blurd_error error;
    int body; /* a memfd, or -1 */
    uint64_t received, held;
    /* One that is ready before the upload ends waits for that, or the client would see a reset. */
    struct answer answer;
    bool answered;
};

static void hold(struct exchange *exchange, uint64_t bytes)
{
    exchange->gateway->held += bytes - exchange->held;
    exchange->held = bytes;
}

static void drop_body(struct exchange *exchange)
{
    if (exchange->body >= 0)
        close(exchange->body);
    exchange->body = -1;
}

static void settle(struct exchange *exchange, struct answer answer)
{
    drop_body(exchange);
    hold(exchange, answer.size);
    exchange->answer = answer;
    exchange->answered = true;
}

static const char *header(const struct exchange *exchange, const char *name)
{
    const char *value = MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
    return value ? value : "";
}

static struct answer answer_metrics(const struct gateway *gateway)
{
    char *text = NULL;
    size_t size = 0;
    FILE *to = open_memstream(&text, &size);
    if (!to)
        return (struct answer){0};
    metrics_print(&gateway->metrics, to);
    metrics_print_one(to, "renders", "Renders under way.", gateway->renders);
    metrics_print_one(to, "connections", "Open connections.", gateway->peer_count);
    metrics_print_one(to, "held_bytes", "Bytes of uploads and responses in memory.", gateway->held);
    metrics_print_one(to, "daemon_up", "1 while the daemon renders.",
                      !backend_trouble(&gateway->backend));
    metrics_print_one(to, "daemon_losses_total", "Times that the daemon died or hung.",
                      gateway->backend.losses);
    fclose(to);
    return answer_text(text, size, "text/plain; version=0.0.4");
}

static struct answer answer_get(const struct gateway *gateway, enum route route)
{
    const char *trouble =
        gateway->draining ? "the gateway is shutting down" : backend_trouble(&gateway->backend);
    if (route == ROUTE_METRICS)
        return answer_metrics(gateway);
    if (route == ROUTE_EFFECTS && gateway->backend.effects)
        return answer_effects(gateway->backend.effects);
    if (route == ROUTE_HEALTH && !trouble)
        return answer_json(MHD_HTTP_OK, json_pack("{s:s}", "status", "ok"));
    return answer_refusal(MHD_HTTP_SERVICE_UNAVAILABLE, "unavailable",
                          trouble ? trouble : "the daemon is starting");
}

static enum MHD_Result take_argument(void *user, enum MHD_ValueKind kind, const char *key,
                                     size_t key_size, const char *value, size_t value_size)
{
    (void)kind;
    struct exchange *exchange = user;
    return query_add(&exchange->query, key, key_size, value, value_size, &exchange->error) ? MHD_YES
                                                                                           : MHD_NO;
}

static bool has_room_for_body(struct exchange *exchange, uint64_t size)
{
    const struct gateway *gateway = exchange->gateway;
    if (size > gateway->limits.body)
        return fail(&exchange->error, BLURD_ERROR_LIMIT,
                    "the body is past the limit of %" PRIu64 " MiB (--max-body)",
                    gateway->limits.body >> 20);
    return gateway->held - exchange->held + size <= gateway->limits.held ||
           fail(&exchange->error, BLURD_ERROR_BUSY,
                "the gateway holds its limit of %" PRIu64 " MiB (--max-held)",
                gateway->limits.held >> 20);
}

static bool has_room_for_render(struct exchange *exchange)
{
    const struct gateway *gateway = exchange->gateway;
    if (!gateway->backend.blurd)
        return fail(&exchange->error, BLURD_ERROR_NO_DAEMON, "%s", gateway->backend.lost.message);
    return gateway->renders < gateway->limits.renders ||
           fail(&exchange->error, BLURD_ERROR_BUSY,
                "the gateway has its limit of %" PRIu64 " renders under way (--max-renders)",
                gateway->limits.renders);
}

static bool admit(struct exchange *exchange)
{
    struct blurd_error *error = &exchange->error;
    const char *encoding = header(exchange, MHD_HTTP_HEADER_CONTENT_ENCODING);
    if (!query_init(&exchange->query, exchange->route == ROUTE_PLACEHOLDER, error))
        return false;
    MHD_get_connection_values_n(exchange->connection, MHD_GET_ARGUMENT_KIND, take_argument,
                                exchange);
    if (error->code)
        return false;
    if (strncasecmp(header(exchange, MHD_HTTP_HEADER_CONTENT_TYPE), "multipart/", 10) == 0 ||
        (*encoding && strcasecmp(encoding, "identity") != 0))
        return fail(error, BLURD_ERROR_FORMAT,
                    "the body has to be the image itself, not a form and not compressed again; "
                    "with curl, use --data-binary @FILE");
    if (!has_room_for_body(exchange,
                           strtoull(header(exchange, MHD_HTTP_HEADER_CONTENT_LENGTH), NULL, 10)) ||
        !has_room_for_render(exchange))
        return false;
    exchange->body = memfd_create("upload", MFD_CLOEXEC);
    return exchange->body >= 0 ||
           fail(error, BLURD_ERROR_RESOURCES, "cannot hold the body: %s", strerror(errno));
}

static void begin(struct exchange *exchange, const char *path, const char *method)
{
    while (exchange->route < ROUTE_UNKNOWN && strcmp(path, route_paths[exchange->route]) != 0)
        exchange->route++;
    bool posts = exchange->route <= ROUTE_PLACEHOLDER;
    if (exchange->peer->surplus && posts) {
        settle(exchange,
               answer_refusal(MHD_HTTP_SERVICE_UNAVAILABLE, "busy",
                              "the gateway has its limit of connections (--max-connections)"));
    } else if (exchange->route == ROUTE_UNKNOWN) {
        settle(exchange, answer_refusal(MHD_HTTP_NOT_FOUND, "route",
                                        "the routes are /v1/render, /v1/placeholder, /v1/effects, "
                                        "/healthz and /metrics"));
    } else if (posts ? strcmp(method, "POST") != 0
                     : strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0) {
        settle(exchange, answer_refusal(MHD_HTTP_METHOD_NOT_ALLOWED, "method",
                                        posts ? "this route takes POST, with the image as the body"
                                              : "this route takes GET"));
        if (exchange->answer.response)
            MHD_add_response_header(exchange->answer.response, MHD_HTTP_HEADER_ALLOW,
                                    posts ? "POST" : "GET, HEAD");
    } else if (!posts) {
        settle(exchange, answer_get(exchange->gateway, exchange->route));
    } else if (!admit(exchange)) {
        settle(exchange, answer_error(&exchange->error));
    }
}

static void receive(struct exchange *exchange, const char *data, size_t size)
{
    exchange->gateway->metrics.bytes_in += size;
    exchange->received += size;
    if (exchange->answered)
        return;
    if (has_room_for_body(exchange, exchange->received) &&
        (write(exchange->body, data, size) == (ssize_t)size ||
         fail(&exchange->error, BLURD_ERROR_RESOURCES, "there is no memory for the body")))
        hold(exchange, exchange->received);
    else
        settle(exchange, answer_error(&exchange->error));
}

static void on_rendered(void *user, const struct blurd_result *result)
{
    struct exchange *exchange = user;
    struct gateway *gateway = exchange->gateway;
    const struct blurd_error *error = result->error;
    /* The library would say only that the connection was closed. */
    if (error && !gateway->backend.blurd && gateway->backend.lost.code)
        error = &gateway->backend.lost;
    settle(exchange, error ? answer_error(error) : answer_result(&exchange->query, result));
    for (size_t i = 0; i < result->output_count; i++)
        blurd_buffer_destroy(result->outputs[i]);
    metrics_time_render(&gateway->metrics, (double)(now_ms() - exchange->peer->since) / 1000);
    gateway->renders--;
    exchange->peer->rendering = NULL;
    exchange->peer->since = now_ms();
    MHD_resume_connection(exchange->connection);
}

static bool submit(struct exchange *exchange)
{
    struct gateway *gateway = exchange->gateway;
    struct blurd *blurd = gateway->backend.blurd;
    if (!exchange->received)
        return fail(&exchange->error, BLURD_ERROR_IMAGE,
                    "the body is empty; it has to be the image");
    if (!has_room_for_render(exchange))
        return false;
    struct blurd_request request = {
        .size = sizeof request,
        .chain = exchange->query.shared,
        .input = blurd_buffer_import_file(blurd, exchange->body, &exchange->error),
        .outputs = exchange->query.outputs,
        .output_count = exchange->query.count,
        .deadline_ms = (uint32_t)gateway->limits.timeout_ms,
    };
    bool sent =
        request.input && blurd_submit(blurd, &request, on_rendered, exchange, &exchange->error);
    blurd_buffer_destroy(request.input);
    drop_body(exchange);
    if (sent) {
        gateway->renders++;
        exchange->peer->rendering = exchange;
        exchange->peer->since = now_ms();
        MHD_suspend_connection(exchange->connection);
    }
    return sent;
}

static enum MHD_Result respond(struct exchange *exchange)
{
    struct gateway *gateway = exchange->gateway;
    struct answer answer = exchange->answer;
    if (!answer.response)
        return MHD_NO;
    if (gateway->draining || exchange->peer->surplus)
        MHD_add_response_header(answer.response, MHD_HTTP_HEADER_CONNECTION, "close");
    gateway->metrics.answers[exchange->route][answer.status]++;
    gateway->metrics.bytes_out += answer.size;
    return MHD_queue_response(exchange->connection, answer.status, answer.response);
}

enum MHD_Result exchange_continue(void *user, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *data,
                                  size_t *size, void **context)
{
    (void)version;
    struct exchange *exchange = *context;
    if (!exchange) {
        struct peer *peer =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
        if (!peer || !(*context = exchange = malloc(sizeof *exchange)))
            return MHD_NO;
        *exchange = (struct exchange){user, connection, peer, .body = -1};
        peer->in_request = true;
        peer->since = now_ms();
        begin(exchange, path, method);
        bool awaits_leave =
            strcasecmp(header(exchange, MHD_HTTP_HEADER_EXPECT), "100-continue") == 0;
        return exchange->answered && awaits_leave ? respond(exchange) : MHD_YES;
    }
    if (*size) {
        receive(exchange, data, *size);
        *size = 0;
        return MHD_YES;
    }
    if (!exchange->answered && !submit(exchange))
        settle(exchange, answer_error(&exchange->error));
    return exchange->answered ? respond(exchange) : MHD_YES;
}

void exchange_end(void *user, struct MHD_Connection *connection, void **context,
                  enum MHD_RequestTerminationCode code)
{
    (void)user, (void)connection, (void)code;
    struct exchange *exchange = *context;
    if (!exchange)
        return;
    exchange->peer->in_request = false;
    exchange->peer->since = now_ms();
    if (exchange->answer.response)
        MHD_destroy_response(exchange->answer.response);
    drop_body(exchange);
    hold(exchange, 0);
    query_finish(&exchange->query);
    free(exchange);
    *context = NULL;
}
