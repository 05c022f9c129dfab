/* Decodes two screenshots, compares them, and judges the result by the criteria. */
#include "cli/verdict.h"

#include "cli/files.h"

#include <math.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

const char *const outcome_names[] = {"passed", "failed", "missing", "new", "accepted", "error"};

void verdict_set(struct verdict *verdict, enum outcome outcome, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(verdict->message, sizeof verdict->message, format, arguments);
    va_end(arguments);
    verdict->outcome = outcome;
}

double psnr_of(const struct blurd_comparison *comparison)
{
    return comparison->differing_pixels ? 10 * log10(255 * 255 / comparison->mean_squared_error)
                                        : INFINITY;
}

struct decoding {
    struct blurd_buffer *file, *pixels;
    bool is_pending, needs_16_bits;
    uint32_t frames;
    struct blurd_error error;
};

static void on_decoded(void *user, const struct blurd_result *result)
{
    struct decoding *decoding = user;
    decoding->is_pending = false;
    decoding->pixels = result->created;
    if (result->error)
        decoding->error = *result->error;
}

static void decode_both(struct cli *cli, struct decoding decodings[2], enum blurd_format format)
{
    for (struct decoding *at = decodings; at < decodings + 2; at++) {
        struct blurd_request request = {sizeof request, .input = at->file, .format = format};
        blurd_buffer_destroy(at->pixels);
        at->pixels = NULL;
        at->is_pending = at->file && blurd_submit(cli->blurd, &request, on_decoded, at, &at->error);
    }
    while (blurd_dispatch(cli->blurd, NULL) &&
           (decodings[0].is_pending || decodings[1].is_pending)) {
        if (poll(&(struct pollfd){blurd_fd(cli->blurd), POLLIN, 0}, 1, cli_timeout_ms(cli)) == 0) {
            cli_note("the daemon did not answer within %d ms", cli_timeout_ms(cli));
            exit(EXIT_TROUBLE);
        }
    }
}

static void identify(struct cli *cli, struct decoding *decoding)
{
    const struct blurd_identity *identity =
        decoding->pixels ? blurd_identify(cli->blurd, decoding->file, &decoding->error) : NULL;
    decoding->needs_16_bits = identity && (identity->bits > 8 || identity->beyond_srgb);
    decoding->frames = identity ? identity->frames : 0;
}

static bool decode(struct verdict *verdict, struct cli *cli, const struct criteria *criteria)
{
    struct decoding decodings[2] = {0};
    for (int i = 0; i < 2; i++) {
        if (verdict->paths[i])
            decodings[i].file = file_load(cli, verdict->paths[i], &decodings[i].error);
    }
    /* Decode as RGBA8 before identifying: nearly every screenshot has 8 bits, and asking first
     * would delay the second decoder. */
    decode_both(cli, decodings, BLURD_FORMAT_RGBA8);
    identify(cli, &decodings[0]);
    identify(cli, &decodings[1]);
    if (decodings[0].needs_16_bits || decodings[1].needs_16_bits)
        decode_both(cli, decodings, BLURD_FORMAT_RGBA16);
    for (int i = 1; i >= 0; i--) {
        const struct decoding *decoding = &decodings[i];
        verdict->pixels[i] = decoding->pixels;
        /* The message for a file that cannot be opened already has its name. */
        if (decoding->error.code)
            verdict_set(verdict, OUTCOME_ERROR, "%s%s%s",
                        decoding->file ? file_label(verdict->paths[i]) : "",
                        decoding->file ? ": " : "", decoding->error.message);
        else if (decoding->frames > 1 && isfinite(criteria->budget))
            verdict_set(verdict, OUTCOME_ERROR, "%s has %u frames, and only stills can be judged",
                        file_label(verdict->paths[i]), decoding->frames);
        else if (decoding->frames > 1)
            cli_note("only the first frame of %s is measured", file_label(verdict->paths[i]));
        blurd_buffer_destroy(decoding->file);
    }
    return verdict->outcome != OUTCOME_ERROR;
}

/* The rectangle of all the pixels that an ignored region touches. */
static struct blurd_rect place(const struct ignored_region *region, const uint32_t size[2])
{
    double at[4];
    for (int i = 0; i < 4; i++)
        at[i] = region->numbers[i] * (region->is_percentage[i] ? size[i % 2] / 100.0 : 1);
    return (struct blurd_rect){(int32_t)floor(at[0]), (int32_t)floor(at[1]),
                               (uint32_t)(ceil(at[0] + at[2]) - floor(at[0])),
                               (uint32_t)(ceil(at[1] + at[3]) - floor(at[1]))};
}

static bool measure(struct verdict *verdict, struct cli *cli, const struct criteria *criteria,
                    bool draws_diff)
{
    struct blurd_buffer **pixels = verdict->pixels;
    const struct blurd_layout *a = blurd_buffer_layout(pixels[PICTURE_EXPECTED]),
                              *b = blurd_buffer_layout(pixels[PICTURE_ACTUAL]);
    uint32_t size[2] = {MAX(a->width, b->width), MAX(a->height, b->height)};
    struct blurd_rect *ignored = cli_or_exit(calloc(criteria->ignored_count + 1, sizeof *ignored));
    for (size_t i = 0; i < criteria->ignored_count; i++)
        ignored[i] = place(&criteria->ignored[i], size);
    struct blurd_error error;
    if (draws_diff)
        pixels[PICTURE_DIFF] = blurd_buffer_create(cli->blurd, size[0], size[1], BLURD_FORMAT_RGBA8,
                                                   BLURD_ALPHA_OPAQUE, &error);
    struct blurd_compare_request request = {sizeof request,          pixels[PICTURE_EXPECTED],
                                            pixels[PICTURE_ACTUAL],  ignored,
                                            criteria->ignored_count, pixels[PICTURE_DIFF]};
    if (!draws_diff || request.diff)
        verdict->comparison = blurd_compare(&request, &error);
    if (!verdict->comparison)
        verdict_set(verdict, OUTCOME_ERROR, "%s", error.message);
    free(ignored);
    return verdict->comparison;
}

static void judge(struct verdict *verdict, const struct criteria *criteria)
{
    const struct blurd_layout *a = blurd_buffer_layout(verdict->pixels[PICTURE_EXPECTED]),
                              *b = blurd_buffer_layout(verdict->pixels[PICTURE_ACTUAL]);
    const struct blurd_comparison *found = verdict->comparison;
    double budget =
        criteria->budget * (criteria->budget_is_percentage ? a->width / 100.0 * a->height : 1);
    if (a->width != b->width || a->height != b->height)
        verdict_set(verdict, OUTCOME_FAILED, "the sizes differ: %s is %ux%u and %s is %ux%u",
                    file_label(verdict->paths[0]), a->width, a->height,
                    file_label(verdict->paths[1]), b->width, b->height);
    else if (psnr_of(found) < criteria->min_psnr)
        verdict_set(verdict, OUTCOME_FAILED, "PSNR %.2f dB is below --min-psnr %g", psnr_of(found),
                    criteria->min_psnr);
    else if (found->largest_difference > criteria->max_diff)
        verdict_set(verdict, OUTCOME_FAILED, "the largest difference, %.4g, is above --max-diff %g",
                    found->largest_difference, criteria->max_diff);
    else if ((double)found->changed_pixels > budget)
        verdict_set(verdict, OUTCOME_FAILED,
                    "%llu pixel%s changed, in %zu place%s, the first at %d/%d/%u/%u",
                    (unsigned long long)found->changed_pixels,
                    found->changed_pixels == 1 ? "" : "s", found->box_count,
                    found->box_count == 1 ? "" : "s", found->boxes->left, found->boxes->top,
                    found->boxes->width, found->boxes->height);
}

void verdict_reach(struct verdict *verdict, struct cli *cli, const struct criteria *criteria,
                   bool draws_diff)
{
    if (!decode(verdict, cli, criteria))
        return;
    if (!verdict->paths[PICTURE_EXPECTED])
        verdict_set(verdict, OUTCOME_NEW,
                    "there is no expected picture; --accept new makes it one");
    else if (!verdict->paths[PICTURE_ACTUAL])
        verdict_set(verdict, OUTCOME_MISSING, "there is no actual picture");
    else if (measure(verdict, cli, criteria, draws_diff))
        judge(verdict, criteria);
}

void verdict_finish(struct verdict *verdict)
{
    for (int i = 0; i < PICTURES; i++)
        blurd_buffer_destroy(verdict->pixels[i]);
    blurd_comparison_destroy(verdict->comparison);
}

json_t *verdict_to_json(const struct verdict *verdict)
{
    const struct blurd_comparison *found = verdict->comparison;
    json_t *json =
        json_pack("{ss sb}", "status", outcome_names[verdict->outcome], "passed",
                  verdict->outcome == OUTCOME_PASSED || verdict->outcome == OUTCOME_ACCEPTED);
    if (!found)
        return json;
    const struct blurd_layout *a = blurd_buffer_layout(verdict->pixels[PICTURE_EXPECTED]),
                              *b = blurd_buffer_layout(verdict->pixels[PICTURE_ACTUAL]);
    json_t *boxes = json_array();
    for (const struct blurd_rect *box = found->boxes; box < found->boxes + found->box_count; box++)
        json_array_append_new(boxes,
                              json_pack("{si si si si}", "left", box->left, "top", box->top,
                                        "width", (int)box->width, "height", (int)box->height));
    json_object_update_new(
        json,
        json_pack("{si si si si so? sf sI sb sI so}", "width", (int)a->width, "height",
                  (int)a->height, "actual_width", (int)b->width, "actual_height", (int)b->height,
                  "psnr", json_real(psnr_of(found)), "max_diff", found->largest_difference,
                  "differing_pixels", (json_int_t)found->differing_pixels, "identical",
                  !found->differing_pixels && a->width == b->width && a->height == b->height,
                  "changed_pixels", (json_int_t)found->changed_pixels, "boxes", boxes));
    return json;
}
