#include "http/render.h"

#include "signing/digest.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct render {
    struct fetch fetch; /* first, so that its callback finds the render */
    LIST_ENTRY(render) link;
    LIST_HEAD(, waiter) waiters;
    struct gateway *gateway;
    struct query *query;
    const struct form *form; /* until it is submitted */
    uint32_t used_parts;
    bool dropped_options;
    char *target; /* NULL if no other request may join it */
    struct wishes wishes;
    struct sha256_ctx hash; /* of all that decides the result */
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

static void release(struct waiter *waiter, struct answer answer, const char *etag)
{
    LIST_REMOVE(waiter, link);
    waiter->render = NULL;
    waiter->answered(waiter, answer, etag);
}

static struct answer answer_for(const struct render *render, const struct blurd_result *result)
{
    char timing[40];
    snprintf(timing, sizeof timing, "render;dur=%" PRId64, now_ms() - render->started);
    struct answer answer =
        answer_with(answer_result(render->query, result), "Server-Timing", timing);
    return render->dropped_options
               ? answer_with(answer, "Blurd-Warning",
                             "an option has no effect on the format that was chosen")
               : answer;
}

/* It answers those that still wait, with the error or else the result. */
static void end(struct render *render, const struct blurd_error *error,
                const struct blurd_result *result)
{
    while (!LIST_EMPTY(&render->waiters))
        release(LIST_FIRST(&render->waiters),
                error ? answer_error(error) : answer_for(render, result),
                error ? "" : render->etag);
    fetch_cancel(&render->fetch);
    if (render->fetch.file >= 0)
        close(render->fetch.file);
    LIST_REMOVE(render, link);
    render->gateway->render_count--;
    query_destroy(render->query);
    free(render->target);
    free(render);
}

static void on_rendered(void *user, const struct blurd_result *result)
{
    struct render *render = user;
    struct gateway *gateway = render->gateway;
    metrics_time_render(&gateway->metrics, (double)(now_ms() - render->started) / 1000);
    /* The library would say only that the connection was closed. */
    bool lost = result->error && !gateway->backend.blurd && gateway->backend.lost.code;
    end(render, lost ? &gateway->backend.lost : result->error, result);
    for (size_t i = 0; i < result->output_count; i++)
        blurd_buffer_destroy(result->outputs[i]);
}

static void hash_text(struct render *render, const char *text)
{
    sha256_update(&render->hash, strlen(text) + 1, (const uint8_t *)text);
}

/* A file below the root is known by its size and time, and a fetched one by its bytes. */
static void hash_file(struct render *render, int file)
{
    struct stat status = {0};
    fstat(file, &status);
    const int64_t stamp[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    if (file != render->fetch.file) {
        sha256_update(&render->hash, sizeof stamp, (const uint8_t *)stamp);
        return;
    }
    uint8_t block[65536];
    ssize_t count;
    for (off_t at = 0; (count = pread(file, block, sizeof block, at)) > 0; at += count)
        sha256_update(&render->hash, (size_t)count, block);
}

static struct blurd_buffer *load_part(struct render *render, const char *name,
                                      struct blurd_error *error)
{
    char whole[1024];
    snprintf(whole, sizeof whole, "%s", name);
    char *mark = form_find(render->form, name) ? NULL : strrchr(whole, '#');
    if (mark)
        *mark = '\0';
    const struct part *part = form_find(render->form, whole);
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

/* The root comes first, so that no upload can stand in for a preset's mask. */
static struct blurd_buffer *load_image(void *user, const char *name, struct blurd_error *error)
{
    struct render *render = user;
    const char *root = render->gateway->site.root;
    int file = root ? source_open(root, name, error) : -1;
    if (file < 0)
        return !root || error->code == ERROR_NOT_FOUND ? load_part(render, name, error) : NULL;
    hash_file(render, file);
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
    for (size_t i = 0; i <= render->query->count; i++) {
        struct blurd_chain *chain = i ? render->query->chains[i - 1] : render->query->shared;
        if (chain && !blurd_chain_load_images(chain, backend->blurd, load_image, render, error))
            return false;
    }
    return true;
}

static void release_unchanged(struct render *render)
{
    for (struct waiter *waiter = LIST_FIRST(&render->waiters), *next; waiter; waiter = next) {
        next = LIST_NEXT(waiter, link);
        if (*render->etag && etag_matches(waiter->if_none_match, render->etag))
            release(waiter, answer_empty(MHD_HTTP_NOT_MODIFIED), render->etag);
    }
}

static void set_etag(struct render *render, int file)
{
    hash_text(render, BLURD_VERSION);
    hash_text(render, render->target);
    hash_text(render, blurd_format_name(render->query->outputs[0].format));
    hash_text(render, render->gateway->site.presets_text ? render->gateway->site.presets_text : "");
    hash_file(render, file);
    digest_in_hex(&render->hash, render->etag + 1, ETAG_SIZE - 3);
    render->etag[0] = render->etag[ETAG_SIZE - 2] = '"';
}

static void submit(struct render *render, int file)
{
    struct gateway *gateway = render->gateway;
    struct query *query = render->query;
    struct blurd_error error;
    if (!load_images(render, &error) || !check_parts_used(render, file, &error)) {
        end(render, &error, NULL);
        return;
    }
    if (render->target) {
        render->dropped_options = negotiate(query, render->wishes, file, gateway->backend.encoders);
        set_etag(render, file);
        release_unchanged(render);
    }
    struct blurd_request request = {
        .size = sizeof request,
        .chain = query->shared,
        .input = LIST_EMPTY(&render->waiters)
                     ? NULL
                     : blurd_buffer_import_file(gateway->backend.blurd, file, &error),
        .outputs = query->outputs,
        .output_count = query->count,
        .deadline_ms = (uint32_t)gateway->limits.timeout_ms,
        .animated = query->animated,
    };
    render->started = now_ms();
    if (!request.input ||
        !blurd_submit(gateway->backend.blurd, &request, on_rendered, render, &error))
        end(render, &error, NULL);
    blurd_buffer_destroy(request.input);
}

static void join(struct render *render, struct waiter *waiter)
{
    waiter->render = render;
    LIST_INSERT_HEAD(&render->waiters, waiter, link);
}

/* Returns NULL once it has answered. */
static struct render *create(struct gateway *gateway, struct query *query, struct waiter *waiter)
{
    struct blurd_error error = {BLURD_ERROR_RESOURCES, "out of memory"};
    struct render *render = render_has_room(gateway, &error) ? malloc(sizeof *render) : NULL;
    if (!render) {
        query_destroy(query);
        waiter->answered(waiter, answer_error(&error), "");
        return NULL;
    }
    static const struct form no_form;
    *render = (struct render){
        .form = &no_form, .fetch = {gateway, .file = -1}, .gateway = gateway, .query = query};
    sha256_init(&render->hash);
    LIST_INSERT_HEAD(&gateway->renders, render, link);
    gateway->render_count++;
    join(render, waiter);
    return render;
}

void render_upload(struct gateway *gateway, struct query *query, int file, const struct form *form,
                   struct waiter *waiter)
{
    struct render *render = create(gateway, query, waiter);
    if (!render)
        return;
    render->form = form;
    submit(render, file);
}

static void on_fetched(struct fetch *fetch)
{
    struct render *render = (struct render *)fetch;
    if (fetch->error.code)
        end(render, &fetch->error, NULL);
    else
        submit(render, fetch->file);
}

void render_path(struct gateway *gateway, struct query *query, const char *path, const char *target,
                 struct wishes wishes, struct waiter *waiter)
{
    struct render *render;
    LIST_FOREACH (render, &gateway->renders, link) {
        if (render->target && strcmp(render->target, target) == 0 &&
            memcmp(&render->wishes, &wishes, sizeof wishes) == 0) {
            query_destroy(query);
            join(render, waiter);
            release_unchanged(render);
            return;
        }
    }
    if (!(render = create(gateway, query, waiter)))
        return;
    render->wishes = wishes;
    render->fetch.done = on_fetched;
    struct blurd_error *error = &render->fetch.error;
    int file = -1;
    if (!(render->target = strdup(target)))
        set_error(error, BLURD_ERROR_RESOURCES, "out of memory");
    else if (gateway->site.origin)
        fetch_start(&render->fetch, path);
    else
        file = source_open(gateway->site.root, path, error);
    if (file >= 0) {
        submit(render, file);
        close(file);
    } else if (error->code) {
        end(render, error, NULL);
    }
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
    if (render->fetch.transfer)
        end(render, &gone, NULL);
    else
        blurd_cancel(render->gateway->backend.blurd, render);
}
