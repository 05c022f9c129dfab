/* Builds compare's JSON, JUnit XML and HTML reports. */
#include "cli/reports.h"

#include "cli/saving.h"

#include <nettle/base64.h>
#include <stdlib.h>
#include <string.h>

static const char page_head[] =
    "<!doctype html>\n<html lang=en><meta charset=utf-8><title>Screenshots</title>\n"
    "<meta name=viewport content='width=device-width'>\n"
    "<meta http-equiv=Content-Security-Policy "
    "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
    "<style>\n"
    ":root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif }\n"
    "body { margin: 24px }\n"
    "section { border-top: 1px solid #8886; padding: 8px 0 }\n"
    "h2 { font-size: 1.1em; margin: 0; overflow-wrap: anywhere }\n"
    "h2 b { color: #d33 } .passed b, .accepted b { color: #2a7 } .passed { order: 1 }\n"
    "main { display: flex; flex-direction: column }\n"
    "div { display: flex; gap: 12px; overflow-x: auto } figure { margin: 0; flex: 1 }\n"
    "img { box-sizing: border-box; max-width: 100%; border: 1px solid #8886 }\n"
    ":checked ~ div { display: block } :checked ~ div img { max-width: none }\n"
    "</style>\n";

/* A copy, to be freed, with a ? for each control character and each byte that is not UTF-8. */
static char *printable(const char *text)
{
    char *copy = cli_or_exit(strdup(text));
    json_t *if_valid = json_string(text);
    /* XML also forbids U+FFFE and U+FFFF. */
    bool is_valid = if_valid && !strstr(text, "\xef\xbf\xbe") && !strstr(text, "\xef\xbf\xbf");
    for (unsigned char *at = (unsigned char *)copy; *at; at++) {
        if (*at < ' ' || *at == 0x7f || (*at > 0x7f && !is_valid))
            *at = '?';
    }
    json_decref(if_valid);
    return copy;
}

/* Writes the markup as it is, and then the text, escaped for HTML, XML and attributes. */
static void put(FILE *stream, const char *markup, const char *text)
{
    char *clean = printable(text);
    fputs(markup, stream);
    for (const char *at = clean; *at; at++) {
        if (strchr("<>&\"'", *at))
            fprintf(stream, "&#%d;", *at);
        else
            fputc(*at, stream);
    }
    free(clean);
}

static void open_draft(struct draft *draft)
{
    draft->stream = cli_or_exit(open_memstream(&draft->text, &draft->size));
}

void reports_begin(struct reports *reports)
{
    reports->files = cli_or_exit(json_array());
    if (reports->junit_path)
        open_draft(&reports->junit);
    if (reports->page_path)
        open_draft(&reports->page);
}

static void add_test_case(FILE *stream, const struct verdict *verdict)
{
    put(stream, "  <testcase classname=\"screenshots\" name=\"", verdict->name);
    fputs("\">", stream);
    if (verdict->outcome != OUTCOME_PASSED && verdict->outcome != OUTCOME_ACCEPTED) {
        put(stream, verdict->outcome == OUTCOME_ERROR ? "<error type=\"" : "<failure type=\"",
            outcome_names[verdict->outcome]);
        put(stream, "\" message=\"", verdict->message);
        fputs("\"/>", stream);
    }
    fputs("</testcase>\n", stream);
}

/* Embeds the picture as a data URL, so that the report is a single file. */
static void add_figure(FILE *stream, struct cli *cli, const char *caption,
                       struct blurd_buffer *pixels)
{
    struct blurd_error error;
    struct blurd_request request = {sizeof request, .input = pixels, .format = BLURD_FORMAT_PNG};
    struct blurd_buffer *file = blurd_run(cli->blurd, &request, &error);
    put(stream, "<figure><figcaption>", caption);
    if (file) {
        size_t size = blurd_buffer_size(file), length = BASE64_ENCODE_RAW_LENGTH(size);
        char *text = cli_or_exit(malloc(length));
        base64_encode_raw(text, size, blurd_buffer_data(file));
        fprintf(stream, "</figcaption><img alt=%s src='data:image/png;base64,", caption);
        fwrite(text, 1, length, stream);
        fputs("'>", stream);
        free(text);
    } else {
        put(stream, "</figcaption>", error.message);
    }
    fputs("</figure>\n", stream);
    blurd_buffer_destroy(file);
}

static void add_section(FILE *stream, struct cli *cli, const struct verdict *verdict)
{
    static const char *const captions[] = {"Before", "After", "Diff"};
    const char *outcome = outcome_names[verdict->outcome];
    fprintf(stream, "<section class=%s><h2><b>%s</b>", outcome, outcome);
    put(stream, " ", verdict->name);
    fputs("</h2>\n", stream);
    if (verdict->outcome != OUTCOME_PASSED) {
        long id = ftell(stream);
        put(stream, "<p>", verdict->message);
        fprintf(stream,
                "</p><input type=checkbox id=%ld> <label for=%ld>Actual size</label><div>\n", id,
                id);
        for (int i = 0; i < PICTURES; i++) {
            if (verdict->pixels[i])
                add_figure(stream, cli, captions[i], verdict->pixels[i]);
        }
        fputs("</div>", stream);
    }
    fputs("</section>\n", stream);
}

static void set_text(json_t *object, const char *key, const char *text)
{
    char *clean = printable(text);
    json_object_set_new(object, key, json_string(clean));
    free(clean);
}

void reports_add(struct reports *reports, struct cli *cli, const struct verdict *verdict)
{
    json_t *json = cli_or_exit(verdict_to_json(verdict));
    set_text(json, "name", verdict->name);
    if (*verdict->message)
        set_text(json, "message", verdict->message);
    json_array_append_new(reports->files, json);
    reports->counts[verdict->outcome]++;
    if (reports->junit.stream)
        add_test_case(reports->junit.stream, verdict);
    if (reports->page.stream)
        add_section(reports->page.stream, cli, verdict);
}

void reports_print_totals(const struct reports *reports, FILE *stream)
{
    fprintf(stream, "%zu passed", reports->counts[OUTCOME_PASSED]);
    for (int i = OUTCOME_PASSED + 1; i < OUTCOMES; i++) {
        if (reports->counts[i])
            fprintf(stream, ", %zu %s", reports->counts[i],
                    i == OUTCOME_ERROR ? "in error" : outcome_names[i]);
    }
}

/* Writes a report: the head that is in `document`, then `body`, then `end`. Frees both drafts. */
static bool save(struct cli *cli, const char *path, struct draft *document, struct draft *body,
                 const char *end)
{
    struct blurd_error error;
    bool is_complete = fclose(body->stream) == 0;
    fwrite(body->text, 1, body->size, document->stream);
    fputs(end, document->stream);
    is_complete &= fclose(document->stream) == 0;
    cli_or_exit(is_complete ? document->text : NULL);
    bool done = file_may_replace(cli, path, NULL) &&
                ((file_make_folders(path, &error) &&
                  file_write(path, document->text, document->size, &error)) ||
                 cli_report(cli, NULL, &error));
    free(document->text);
    free(body->text);
    return done;
}

bool reports_end(struct reports *reports, struct cli *cli)
{
    const size_t *counts = reports->counts;
    struct draft document;
    bool done = true;
    if (reports->junit_path) {
        open_draft(&document);
        fprintf(document.stream,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                "<testsuite name=\"screenshots\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n",
                json_array_size(reports->files),
                counts[OUTCOME_FAILED] + counts[OUTCOME_MISSING] + counts[OUTCOME_NEW],
                counts[OUTCOME_ERROR]);
        done &= save(cli, reports->junit_path, &document, &reports->junit, "</testsuite>\n");
    }
    if (reports->page_path) {
        open_draft(&document);
        fprintf(document.stream, "%s<h1>", page_head);
        reports_print_totals(reports, document.stream);
        fputs("</h1>\n<main>\n", document.stream);
        done &= save(cli, reports->page_path, &document, &reports->page, "</main>\n");
    }
    json_decref(reports->files);
    return done;
}
