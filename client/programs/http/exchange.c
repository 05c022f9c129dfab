/* Routes a request, admits it, receives its body, and sends its answer. */
#include "http/exchange.h"

#include <errno.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "http/guard.h"
#include "http/order.h"
#include "http/page.h"
#include "http/render.h"

#define EXPOSED_HEADERS                                                                         \
    "Blurd-Width, Blurd-Height, Blurd-Source-Width, Blurd-Source-Height, Blurd-Warning, ETag, " \
    "Retry-After"

struct exchange {
    struct waiter waiter; /* first, so that its callback can cast it to the exchange */
    struct gateway *gateway;
    struct MHD_Connection *connection;
    struct peer *peer;
    const char *path, *method, *version;
    enum route route;
    struct blurd_error error;
    int body; /* the upload's memfd, or -1 */
    struct form form;
    uint64_t received, held, max_age; /* `held` is this exchange's part of gateway->held */
    int64_t began;
    bool negotiates; /* the format depends on the Accept header */
    /* An answer that is ready before the upload ends waits for that, or the client would see a
     * reset. */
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
    form_finish(&exchange->form);
}

static void settle(struct exchange *exchange, struct answer answer)
{
    drop_body(exchange);
    hold(exchange, 0);
    exchange->peer->download = answer.response ? answer.body : NULL;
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
    metrics_print_one(to, "renders", "Renders under way.", gateway->render_count);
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
        return answer_effects(gateway->backend.effects, gateway->backend.encoders);
    if (route == ROUTE_HEALTH && !trouble)
        return answer_json(MHD_HTTP_OK, json_pack("{s:s}", "status", "ok"));
    return answer_refusal(MHD_HTTP_SERVICE_UNAVAILABLE, "unavailable",
                          trouble ? trouble : "the daemon is starting");
}

static struct query *read_order(struct exchange *exchange)
{
    return order_read(&exchange->gateway->site, exchange->connection, exchange->route,
                      &exchange->form, &exchange->error);
}

static bool admit_upload(struct exchange *exchange)
{
    struct blurd_error *error = &exchange->error;
    const char *encoding = header(exchange, MHD_HTTP_HEADER_CONTENT_ENCODING);
    bool is_form =
        strncasecmp(header(exchange, MHD_HTTP_HEADER_CONTENT_TYPE), "multipart/", 10) == 0;
    /* A wrong query is refused before the upload, unless a form may add to it. */
    if (!is_form)
        query_destroy(read_order(exchange));
    if (error->code)
        return false;
    if (*encoding && strcasecmp(encoding, "identity") != 0)
        return fail(error, BLURD_ERROR_FORMAT,
                    "the body has to be the image itself or a form, and not compressed again");
    if (!gateway_has_room(exchange->gateway, "body", 0,
                          strtoull(header(exchange, MHD_HTTP_HEADER_CONTENT_LENGTH), NULL, 10),
                          error) ||
        !render_has_room(exchange->gateway, error))
        return false;
    if (is_form)
        return form_begin(&exchange->form, exchange->connection, error);
    exchange->body = memfd_create("upload", MFD_CLOEXEC);
    return exchange->body >= 0 ||
           fail(error, BLURD_ERROR_RESOURCES, "cannot hold the body: %s", strerror(errno));
}

static bool admit(struct exchange *exchange)
{
    const struct site *site = &exchange->gateway->site;
    if (exchange->peer->surplus)
        return fail(&exchange->error, BLURD_ERROR_BUSY,
                    "the gateway has its limit of connections (--max-connections)");
    if (!guard_site(site, exchange->connection, exchange->version, &exchange->error))
        return false;
    if (exchange->route == ROUTE_IMAGE && !site->root && !site->origin)
        return fail(&exchange->error, ERROR_NOT_FOUND,
                    "pictures by URL are off; see --root and --origin");
    if (exchange->route == ROUTE_IMAGE &&
        memmem(exchange->peer->target, strcspn(exchange->peer->target, "?"), "%00", 3))
        return fail(&exchange->error, BLURD_ERROR_INVALID, "the path has a NUL character in it");
    return order_check_signature(site, exchange->connection, exchange->peer->target,
                                 &exchange->max_age, &exchange->error) &&
           (exchange->route == ROUTE_IMAGE || admit_upload(exchange));
}

static enum route route_of(const char *path)
{
    enum route route = 0;
    while (route < ROUTE_UNKNOWN &&
           strncmp(path, route_paths[route], strlen(route_paths[route]) + (route != ROUTE_IMAGE)) !=
               0)
        route++;
    return route;
}

static struct answer answer_preflight(const char *methods)
{
    struct answer answer =
        answer_with(answer_empty(MHD_HTTP_NO_CONTENT), "Access-Control-Allow-Methods", methods);
    answer_with(answer, "Access-Control-Allow-Headers",
                "Content-Type, If-None-Match, Authorization");
    return answer_with(answer, "Access-Control-Max-Age", "86400");
}

static void begin(struct exchange *exchange)
{
    exchange->route = route_of(exchange->path);
    bool posts = exchange->route <= ROUTE_PLACEHOLDER;
    const char *methods = posts ? "POST" : "GET, HEAD";
    if (!guard_host(&exchange->gateway->site, exchange->connection, &exchange->error)) {
        settle(exchange, answer_error(&exchange->error));
        return;
    }
    if (exchange->route == ROUTE_UNKNOWN && exchange->gateway->site.has_page &&
        page_has(exchange->path) && list_has(methods, exchange->method))
        settle(exchange,
               page_answer(exchange->path, exchange->connection, &exchange->gateway->backend));
    else if (exchange->route == ROUTE_UNKNOWN)
        settle(exchange, answer_refusal(MHD_HTTP_NOT_FOUND, "route",
                                        "the routes are /v1/render, /v1/placeholder, "
                                        "/v1/image/PATH, /v1/effects, /healthz and /metrics"));
    else if (exchange->gateway->site.cors && strcmp(exchange->method, "OPTIONS") == 0)
        settle(exchange, answer_preflight(methods));
    else if (!list_has(methods, exchange->method))
        settle(exchange, answer_with(answer_refusal(
                                         MHD_HTTP_METHOD_NOT_ALLOWED, "method",
                                         posts ? "this route takes POST, with the image as the body"
                                               : "this route takes GET"),
                                     MHD_HTTP_HEADER_ALLOW, methods));
    else if (exchange->route > ROUTE_IMAGE)
        settle(exchange, answer_get(exchange->gateway, exchange->route));
    else if (!admit(exchange))
        settle(exchange, answer_error(&exchange->error));
}

static void receive(struct exchange *exchange, const char *data, size_t size)
{
    exchange->gateway->metrics.bytes_in += size;
    exchange->received += size;
    if (exchange->answered || exchange->route == ROUTE_IMAGE)
        return;
    if (gateway_has_room(exchange->gateway, "body", exchange->held, exchange->received,
                         &exchange->error) &&
        (exchange->form.parser ? form_receive(&exchange->form, data, size)
                               : write(exchange->body, data, size) == (ssize_t)size ||
                                     fail(&exchange->error, BLURD_ERROR_RESOURCES,
                                          "there is no memory for the body")))
        hold(exchange, exchange->received);
    else
        settle(exchange, answer_error(&exchange->error));
}

static void on_answered(struct waiter *waiter, struct answer answer, const char *etag)
{
    struct exchange *exchange = (struct exchange *)waiter;
    if (*etag) {
        char control[CACHE_CONTROL_SIZE];
        cache_policy_print(&waiter->policy, exchange->max_age, control);
        answer_with(answer_with(answer, MHD_HTTP_HEADER_ETAG, etag), MHD_HTTP_HEADER_CACHE_CONTROL,
                    control);
    }
    settle(exchange, answer);
    exchange->peer->since = now_ms();
    if (exchange->peer->waiting)
        MHD_resume_connection(exchange->connection);
    exchange->peer->waiting = NULL;
}

/* Returns the fd of the uploaded image, which the exchange owns, or -1. */
static int uploaded_picture(struct exchange *exchange)
{
    if (!exchange->received)
        set_error(&exchange->error, BLURD_ERROR_IMAGE, "the body is empty; it has to be the image");
    else if (!exchange->form.parser)
        return exchange->body;
    const struct part *part = !exchange->error.code && form_end(&exchange->form)
                                  ? form_picture(&exchange->form, &exchange->error)
                                  : NULL;
    return part ? part->file : -1;
}

static void submit(struct exchange *exchange)
{
    bool by_url = exchange->route == ROUTE_IMAGE;
    int file = by_url ? -1 : uploaded_picture(exchange);
    struct query *query = exchange->error.code ? NULL : read_order(exchange);
    if (!query) {
        settle(exchange, answer_error(&exchange->error));
        return;
    }
    exchange->waiter.if_none_match = header(exchange, MHD_HTTP_HEADER_IF_NONE_MATCH);
    exchange->waiter.answered = on_answered;
    exchange->negotiates = !query->outputs[0].format;
    struct wanted wanted = {
        exchange->path + strlen(route_paths[exchange->route]), exchange->peer->target,
        preferences_read(exchange->negotiates ? header(exchange, MHD_HTTP_HEADER_ACCEPT) : "")};
    uint64_t uploaded = exchange->held;
    exchange->held = 0;
    if (by_url)
        render_path(exchange->gateway, query, wanted, &exchange->waiter);
    else
        render_upload(exchange->gateway, query, file, &exchange->form, uploaded, &exchange->waiter);
    drop_body(exchange);
    if (exchange->answered)
        return;
    exchange->peer->waiting = &exchange->waiter;
    MHD_suspend_connection(exchange->connection);
}

static void add_cache_headers(const struct exchange *exchange)
{
    struct answer answer = exchange->answer;
    const char *cors = exchange->gateway->site.cors,
               *origin = header(exchange, MHD_HTTP_HEADER_ORIGIN);
    bool to_all = cors && list_has(cors, "*"), to_some = cors && !to_all;
    if (to_all || (to_some && list_has(cors, origin))) {
        answer_with(answer, MHD_HTTP_HEADER_ACCESS_CONTROL_ALLOW_ORIGIN, to_all ? "*" : origin);
        answer_with(answer, "Access-Control-Expose-Headers", EXPOSED_HEADERS);
    }
    /* A single Vary header, since some caches read only the last. */
    if (exchange->negotiates || to_some)
        answer_with(answer, MHD_HTTP_HEADER_VARY,
                    !to_some               ? "Accept"
                    : exchange->negotiates ? "Accept, Origin"
                                           : "Origin");
    if (answer.status >= MHD_HTTP_BAD_REQUEST)
        answer_with(answer, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
}

/* Logs a line of JSON in ASCII, so that nothing in a request can end the line or steer a
 * terminal. */
static void log_access(const struct exchange *exchange, FILE *log)
{
    char client[NI_MAXHOST] = "", when[32];
    const struct sockaddr *address =
        MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
            ->client_addr;
    getnameinfo(address, sizeof(struct sockaddr_in6), client, sizeof client, NULL, 0,
                NI_NUMERICHOST);
    strftime(when, sizeof when, "%FT%TZ", gmtime(&(time_t){time(NULL)}));
    json_t *line =
        json_pack("{s:s, s:s, s:o, s:o, s:i, s:I, s:I, s:o}", "time", when, "client", client,
                  "method", json_message(exchange->method), "target",
                  json_message(exchange->peer->target), "status", exchange->answer.status, "bytes",
                  (json_int_t)exchange->answer.size, "ms", (json_int_t)(now_ms() - exchange->began),
                  "agent", json_message(header(exchange, MHD_HTTP_HEADER_USER_AGENT)));
    json_dumpf(line, log, JSON_ENSURE_ASCII);
    fputc('\n', log);
    fflush(log);
    json_decref(line);
}

static enum MHD_Result respond(struct exchange *exchange)
{
    struct gateway *gateway = exchange->gateway;
    struct answer answer = exchange->answer;
    if (!answer.response)
        return MHD_NO;
    if (gateway->draining || exchange->peer->surplus)
        answer_with(answer, MHD_HTTP_HEADER_CONNECTION, "close");
    add_cache_headers(exchange);
    if (gateway->site.access_log)
        log_access(exchange, gateway->site.access_log);
    gateway->metrics.answers[exchange->route][answer.status]++;
    gateway->metrics.bytes_out += answer.size;
    return MHD_queue_response(exchange->connection, answer.status, answer.response);
}

enum MHD_Result exchange_continue(void *user, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *data,
                                  size_t *size, void **context)
{
    struct exchange *exchange = *context;
    if (!exchange) {
        struct peer *peer =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
        if (!peer || !peer->target || !(*context = exchange = malloc(sizeof *exchange)))
            return MHD_NO;
        struct gateway *gateway = user;
        *exchange = (struct exchange){.gateway = gateway,
                                      connection,
                                      peer,
                                      path,
                                      method,
                                      version,
                                      .body = -1,
                                      .max_age = gateway->site.max_age,
                                      .began = now_ms()};
        peer->in_request = true;
        peer->since = now_ms();
        begin(exchange);
        bool expects_continue =
            strcasecmp(header(exchange, MHD_HTTP_HEADER_EXPECT), "100-continue") == 0;
        return exchange->answered && expects_continue ? respond(exchange) : MHD_YES;
    }
    if (*size) {
        receive(exchange, data, *size);
        *size = 0;
        return MHD_YES;
    }
    if (!exchange->answered)
        submit(exchange);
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
    exchange->peer->download = NULL;
    exchange->peer->since = now_ms();
    if (exchange->answer.response)
        MHD_destroy_response(exchange->answer.response);
    drop_body(exchange);
    hold(exchange, 0);
    free(exchange);
    *context = NULL;
}
