/* The life of a render: its source, its sharing between requests, and its answers. */
#include "http/render.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct render {
    struct fetch fetch; /* first, so that its callback can cast it to the render */
    LIST_ENTRY(render) link;
    LIST_HEAD(, waiter) waiters;
    struct gateway *gateway;
    struct query *query;
    const struct form *form; /* valid only until the render is submitted */
    uint32_t used_parts;     /* a bit for each part of the form that an effect names */
    uint64_t upload_bytes;   /* this render's part of gateway->held */
    bool dropped_options;
    bool is_in_flight; /* at the origin or the daemon, and so counted against --max-renders */
    bool is_submitted;
    uint64_t daemon; /* backend.losses when the images were loaded, to notice a new daemon */

    /* For a picture by URL. The strings are NULL for an upload, and once nobody waits. */
    char *path, *target;
    struct preferences preferences;
    struct sha256_ctx hash; /* covers all that decides the result, except the source */
    char request[ETAG_REQUEST_DIGITS + 1]; /* for a fetch: a digest of `hash` and the preferences */
    /* During a fetch, the client's ETag that the fetch is conditional on, or empty. Afterwards, the
     * result's ETag. */
    char etag[ETAG_SIZE];
    int64_t started;
};

bool render_has_room(const struct gateway *gateway, struct blurd_error *error)
{
    if (!gateway->backend.blurd)
        return fail(error, BLURD_ERROR_NO_DAEMON, "%s", gateway->backend.lost.message);
    return gateway->render_count < gateway->limits.renders ||
           fail(error, BLURD_ERROR_BUSY,
                "the gateway has its limit of %" PRIu64 " renders under way (--max-renders)",
                gateway->limits.renders);
}

static bool mark_in_flight(struct render *render, struct blurd_error *error)
{
    if (!render->is_in_flight && render_has_room(render->gateway, error)) {
        render->is_in_flight = true;
        render->gateway->render_count++;
    }
    return render->is_in_flight;
}

static void join(struct render *render, struct waiter *waiter)
{
    waiter->render = render;
    LIST_INSERT_HEAD(&render->waiters, waiter, link);
}

static void release(struct waiter *waiter, struct answer answer, const char *etag)
{
    LIST_REMOVE(waiter, link);
    waiter->render = NULL;
    query_destroy(waiter->query);
    waiter->query = NULL;
    waiter->answered(waiter, answer, etag);
}

static void free_source(struct render *render)
{
    fetch_finish(&render->fetch);
    render->gateway->held -= render->upload_bytes;
    render->upload_bytes = 0;
}

/* Frees the render. Any waiters that are left get `error`, which may be NULL only if there are
 * none. */
static void end(struct render *render, const struct blurd_error *error)
{
    while (error && !LIST_EMPTY(&render->waiters))
        release(LIST_FIRST(&render->waiters), answer_error(error), "");
    free_source(render);
    LIST_REMOVE(render, link);
    render->gateway->render_count -= render->is_in_flight;
    query_destroy(render->query);
    free(render->path);
    free(render->target);
    free(render);
}

/* Answers every waiter with the result. On failure it sets `error`, and leaves them waiting. */
static void send_result(struct render *render, const struct blurd_result *result,
                        struct blurd_error *error)
{
    uint64_t size = 0;
    for (size_t i = 0; i < result->output_count; i++)
        size += blurd_buffer_size(result->outputs[i]);
    free_source(render);
    if (LIST_EMPTY(&render->waiters) ||
        !gateway_has_room_for_response(render->gateway, size, error))
        return;
    struct body *body = body_create(render->query, result, &render->gateway->held);
    char timing[40];
    snprintf(timing, sizeof timing, "render;dur=%" PRId64, now_ms() - render->started);
    while (body && !LIST_EMPTY(&render->waiters)) {
        struct answer answer =
            answer_with(answer_result(render->query, result, body), "Server-Timing", timing);
        if (render->dropped_options)
            answer_with(answer, "Blurd-Warning",
                        "an option has no effect on the format that was chosen");
        release(LIST_FIRST(&render->waiters), answer, render->etag);
    }
    if (!body)
        set_error(error, BLURD_ERROR_RESOURCES, "there is no memory for the result");
    body_release(body);
}

static void on_rendered(void *user, const struct blurd_result *result)
{
    struct render *render = user;
    struct gateway *gateway = render->gateway;
    metrics_time_render(&gateway->metrics, (double)(now_ms() - render->started) / 1000);
    /* If the daemon was given up, report why: the library would say only that the connection was
     * closed. */
    bool lost = result->error && !gateway->backend.blurd && gateway->backend.lost.code;
    struct blurd_error error = {0};
    if (result->error)
        error = lost ? gateway->backend.lost : *result->error;
    else
        send_result(render, result, &error);
    end(render, &error);
    for (size_t i = 0; i < result->output_count; i++)
        blurd_buffer_destroy(result->outputs[i]);
}

static void hash_file(struct sha256_ctx *hash, int file)
{
    struct stat status = {0};
    fstat(file, &status);
    digest_add_file_status(hash, &status);
}

static struct blurd_buffer *load_part(struct render *render, const char *name,
                                      struct blurd_error *error)
{
    char part_name[1024];
    snprintf(part_name, sizeof part_name, "%s", name);
    char *mark = form_find(render->form, name) ? NULL : strrchr(part_name, '#');
    if (mark)
        *mark = '\0';
    const struct part *part = form_find(render->form, part_name);
    if (part) {
        render->used_parts |= 1U << (part - render->form->parts);
        return blurd_buffer_import_pass(render->gateway->backend.blurd, part->file,
                                        mark ? mark + 1 : NULL, error);
    }
    if (!render->gateway->site.root)
        set_error(error, BLURD_ERROR_INVALID,
                  "\"%.64s\" is no part of a form, and there is no --root to find it in", name);
    return NULL;
}

/* Loads an effect's image. The root comes before the form, so that no upload can stand in for a
 * preset's mask. */
static struct blurd_buffer *load_image(void *user, const char *name, struct blurd_error *error)
{
    struct render *render = user;
    const char *root = render->gateway->site.root;
    int file = root ? source_open(root, name, error) : -1;
    if (file < 0)
        return !root || error->code == ERROR_NOT_FOUND ? load_part(render, name, error) : NULL;
    hash_file(&render->hash, file);
    struct blurd_buffer *buffer =
        blurd_buffer_import_file(render->gateway->backend.blurd, file, error);
    close(file);
    return buffer;
}

static bool check_parts_used(const struct render *render, int picture, struct blurd_error *error)
{
    for (int i = 0; i < render->form->count; i++) {
        const struct part *part = &render->form->parts[i];
        if (part->is_file && part->size && part->file != picture &&
            !(render->used_parts >> i & 1) && strcmp(part->name, "recipe") != 0)
            return fail(error, BLURD_ERROR_INVALID, "no effect uses the form's file \"%s\"",
                        part->name);
    }
    return true;
}

static bool load_images(struct render *render, struct blurd_error *error)
{
    const struct backend *backend = &render->gateway->backend;
    if (!backend_describe(&render->gateway->backend, error))
        return false;
    render->daemon = backend->losses;
    for (size_t i = 0; i <= render->query->count; i++) {
        struct blurd_chain *chain = i ? render->query->chains[i - 1] : render->query->shared;
        if (chain && !blurd_chain_load_images(chain, backend->blurd, load_image, render, error))
            return false;
    }
    return true;
}

static void submit(struct render *render, int file)
{
    struct gateway *gateway = render->gateway;
    const struct query *query = render->query;
    const struct gateway_limits *limits = &gateway->limits;
    struct blurd_error error;
    struct blurd_request request = {
        .size = sizeof request,
        .chain = query->shared,
        .outputs = query->outputs,
        .output_count = query->count,
        .deadline_ms = (uint32_t)limits->timeout_ms,
        .animated = query->animated,
        .clock = query->clock,
        .independent = true,
    };
    /* With a key every request is signed, and so is trusted with the daemon's own limits. */
    if (!gateway->site.key) {
        request.max_pixels = limits->pixels;
        request.max_memory = limits->memory;
        request.max_work = limits->work;
    }
    if (mark_in_flight(render, &error))
        request.input = blurd_buffer_import_file(gateway->backend.blurd, file, &error);
    render->started = now_ms();
    render->is_submitted = request.input && blurd_submit(gateway->backend.blurd, &request,
                                                         on_rendered, render, &error);
    if (!render->is_submitted)
        end(render, &error);
    blurd_buffer_destroy(request.input);
}

/* Makes a render with one waiter, and loads its images. On failure it answers the waiter, and
 * returns NULL. */
static struct render *create(struct gateway *gateway, struct query *query, const struct form *form,
                             struct waiter *waiter)
{
    struct blurd_error error = {BLURD_ERROR_RESOURCES, "out of memory"};
    struct render *render = malloc(sizeof *render);
    if (!render) {
        query_destroy(query);
        waiter->answered(waiter, answer_error(&error), "");
        return NULL;
    }
    *render = (struct render){
        .form = form, .fetch = {gateway, .file = -1}, .gateway = gateway, .query = query};
    sha256_init(&render->hash);
    LIST_INSERT_HEAD(&gateway->renders, render, link);
    join(render, waiter);
    if (load_images(render, &error))
        return render;
    end(render, &error);
    return NULL;
}

void render_upload(struct gateway *gateway, struct query *query, int file, const struct form *form,
                   uint64_t held, struct waiter *waiter)
{
    struct blurd_error error;
    struct render *render = create(gateway, query, form, waiter);
    if (!render) {
        gateway->held -= held;
        return;
    }
    render->upload_bytes = held;
    if (check_parts_used(render, file, &error))
        submit(render, file);
    else
        end(render, &error);
}

static void release_unchanged(struct render *render)
{
    for (struct waiter *waiter = LIST_FIRST(&render->waiters), *next; waiter; waiter = next) {
        next = LIST_NEXT(waiter, link);
        if (etag_matches(waiter->if_none_match, render->etag))
            release(waiter, answer_empty(MHD_HTTP_NOT_MODIFIED), render->etag);
    }
}

/* Finds a submitted render that is making the same result from the same source, or NULL. */
static struct render *find_twin(const struct render *render)
{
    struct render *other;
    LIST_FOREACH (other, &render->gateway->renders, link) {
        if (other->is_submitted && other->target && strcmp(other->etag, render->etag) == 0)
            break;
    }
    return other;
}

/* Goes on with a picture by URL once its source is open: answers with a 304, joins an equal render,
 * or submits. */
static void render_source(struct render *render, int file)
{
    render->dropped_options =
        negotiate(render->query, render->preferences, file, render->gateway->backend.encoders);
    struct sha256_ctx result = render->hash;
    digest_add_text(&result, blurd_format_name(render->query->outputs[0].format));
    if (file == render->fetch.file)
        digest_add_contents(&result, file);
    else
        hash_file(&result, file);
    etag_make(render->etag, result, render->request, render->fetch.validator);
    release_unchanged(render);

    struct render *twin = find_twin(render);
    while (twin && !LIST_EMPTY(&render->waiters)) {
        struct waiter *waiter = LIST_FIRST(&render->waiters);
        LIST_REMOVE(waiter, link);
        join(twin, waiter);
    }
    if (LIST_EMPTY(&render->waiters))
        end(render, NULL);
    else
        submit(render, file);
}

static void start_path(struct gateway *gateway, struct query *query, struct wanted wanted,
                       struct waiter *waiter, bool may_share);

/* Gives each waiter that joined this fetch a fetch of its own. */
static void separate_waiters(struct render *render)
{
    for (struct waiter *waiter = LIST_FIRST(&render->waiters), *next; waiter; waiter = next) {
        next = LIST_NEXT(waiter, link);
        struct query *query = waiter->query;
        if (!query)
            continue;
        LIST_REMOVE(waiter, link);
        waiter->query = NULL;
        start_path(render->gateway, query,
                   (struct wanted){render->path, render->target, render->preferences}, waiter,
                   false);
    }
}

static void on_fetched(struct fetch *fetch)
{
    struct render *render = (struct render *)fetch;
    const struct backend *backend = &render->gateway->backend;
    if (!fetch->error.code && (render->daemon != backend->losses || !backend->effects))
        set_error(&fetch->error, BLURD_ERROR_NO_DAEMON, "%s", backend->lost.message);
    if (!fetch->error.code && !cache_policy_allows_sharing(&fetch->policy))
        separate_waiters(render);
    struct waiter *waiter;
    LIST_FOREACH (waiter, &render->waiters, link)
        waiter->policy = fetch->policy;
    if (fetch->unchanged)
        release_unchanged(render);
    if (fetch->error.code || LIST_EMPTY(&render->waiters))
        end(render, &fetch->error);
    else
        render_source(render, fetch->file);
}

/* Finds a fetch to share: one for the same request, conditional on the same ETag or on none. */
static struct render *find_fetch(const struct render *render)
{
    struct render *other;
    LIST_FOREACH (other, &render->gateway->renders, link) {
        if (fetch_can_be_shared(&other->fetch) && strcmp(other->request, render->request) == 0 &&
            strcmp(other->etag, render->etag) == 0)
            break;
    }
    return other;
}

static void start_fetch(struct render *render, struct waiter *waiter, bool may_share)
{
    struct sha256_ctx request = render->hash;
    sha256_update(&request, sizeof render->preferences, (const uint8_t *)&render->preferences);
    digest_in_hex(&request, render->request, ETAG_REQUEST_DIGITS);
    etag_find(waiter->if_none_match, render->request, render->etag, render->fetch.validator);
    struct render *leader = may_share ? find_fetch(render) : NULL;
    if (leader) {
        LIST_REMOVE(waiter, link);
        join(leader, waiter);
        waiter->query = render->query;
        render->query = NULL;
        end(render, NULL);
        return;
    }
    render->fetch.done = on_fetched;
    if (!mark_in_flight(render, &render->fetch.error) || !fetch_start(&render->fetch, render->path))
        end(render, &render->fetch.error);
}

static void start_path(struct gateway *gateway, struct query *query, struct wanted wanted,
                       struct waiter *waiter, bool may_share)
{
    static const struct form no_form;
    struct render *render = create(gateway, query, &no_form, waiter);
    if (!render)
        return;
    render->preferences = wanted.preferences;
    render->path = strdup(wanted.path);
    render->target = strdup(wanted.target);
    digest_add_text(&render->hash, BLURD_VERSION);
    digest_add_text(&render->hash, wanted.target);
    digest_add_text(&render->hash, gateway->site.presets_text);
    struct blurd_error error = {BLURD_ERROR_RESOURCES, "out of memory"};
    if (render->path && render->target && gateway->site.origin) {
        start_fetch(render, waiter, may_share);
        return;
    }
    int file =
        render->path && render->target ? source_open(gateway->site.root, wanted.path, &error) : -1;
    if (file < 0) {
        end(render, &error);
        return;
    }
    render_source(render, file);
    close(file);
}

void render_path(struct gateway *gateway, struct query *query, struct wanted wanted,
                 struct waiter *waiter)
{
    start_path(gateway, query, wanted, waiter, true);
}

void render_abandon(struct waiter *waiter)
{
    struct render *render = waiter->render;
    struct blurd_error gone = {BLURD_ERROR_CANCELLED, "the client hung up"};
    release(waiter, answer_error(&gone), "");
    if (!LIST_EMPTY(&render->waiters))
        return;
    free(render->target);
    render->target = NULL;
    if (render->is_submitted)
        blurd_cancel(render->gateway->backend.blurd, render);
    else
        end(render, NULL);
}
