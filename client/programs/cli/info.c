/* blurctl info: prints what the daemon says of itself. */
#include "cli/cli.h"

#include <inttypes.h>
#include <stdio.h>

static json_t *list_layouts(const struct blurd_info *info)
{
    json_t *list = json_array();
    for (size_t i = 0; i < info->dmabuf_layout_count; i++) {
        const struct blurd_dmabuf_layout *layout = &info->dmabuf_layouts[i];
        json_array_append_new(list, json_pack("{ss# so sb sb sb}", "fourcc",
                                              (const char *)&layout->fourcc, 4, "modifier",
                                              json_sprintf("0x%016" PRIx64, layout->modifier),
                                              "readable", layout->readable, "writable",
                                              layout->writable, "direct", layout->direct));
    }
    return list;
}

static void print_json(struct cli *cli, const struct blurd_info *info)
{
    json_t *reasons = json_array();
    for (size_t i = 0; i < info->cpu_reason_count; i++)
        json_array_append_new(reasons, json_string(info->cpu_reasons[i]));
    cli_print_json(cli, json_pack("{ss ss ss so? sI sI sI sI sI so? so so}", "version",
                                  info->version, "backend", info->backend, "device", info->device,
                                  "socket", json_string(info->socket), "protocol",
                                  (json_int_t)info->protocol, "pid", (json_int_t)info->pid,
                                  "image_allocations", (json_int_t)info->image_allocations,
                                  "shader_compiles", (json_int_t)info->shader_compiles,
                                  "buffer_mappings", (json_int_t)info->buffer_mappings,
                                  "render_node", json_string(info->render_node), "dmabuf_layouts",
                                  list_layouts(info), "cpu_reasons", reasons));
}

static void print_text(const struct blurd_info *info)
{
    printf("version:  %s (protocol %" PRIu32 ")\n", info->version, info->protocol);
    printf("daemon:   %s (pid %" PRIu32 ")\n", info->socket ? info->socket : "private", info->pid);
    printf("backend:  %s\n", info->backend);
    printf("device:   %s\n", info->device);
    if (info->render_node)
        printf("node:     %s\n", info->render_node);
    for (size_t i = 0; i < info->cpu_reason_count; i++)
        printf("on CPU:   %s\n", info->cpu_reasons[i]);
    size_t direct = 0;
    for (size_t i = 0; i < info->dmabuf_layout_count; i++)
        direct += info->dmabuf_layouts[i].direct;
    printf("dma-bufs: %zu layouts, %zu of them with no copy\n", info->dmabuf_layout_count, direct);
    printf("so far:   %" PRIu64 " images allocated, %" PRIu64 " shaders compiled, %" PRIu64
           " buffers mapped\n",
           info->image_allocations, info->shader_compiles, info->buffer_mappings);
}

static void run(struct cli *cli, int argc, char **argv)
{
    bool json;
    if (!cli_take_only_json(cli, argc, argv, &json))
        return;
    if (!cli_connect(cli))
        return;
    struct blurd_error error;
    const struct blurd_info *info = blurd_get_info(cli->blurd, &error);
    if (!info)
        cli_report(cli, NULL, &error);
    else if (json)
        print_json(cli, info);
    else
        print_text(info);
}

const struct command command_info = {
    .name = "info",
    .arguments = "[--json]",
    .summary = "Show which daemon answers, and what it renders with.",
    .help = "  --json            print one JSON object\n",
    .run = run,
};
