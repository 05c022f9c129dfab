/* Parses a form with libmicrohttpd's post processor. */
#include "http/form.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PARSER_BYTES 65536

static enum MHD_Result on_part(void *user, enum MHD_ValueKind kind, const char *name,
                               const char *file_name, const char *type, const char *encoding,
                               const char *data, uint64_t offset, size_t size)
{
    (void)kind, (void)type, (void)encoding;
    struct form *form = user;
    struct part *part = &form->parts[form->count ? form->count - 1 : 0];
    if (!name || strlen(name) >= sizeof part->name)
        return fail(form->error, BLURD_ERROR_INVALID,
                    "a part of the form has no name, or one past 63 bytes");
    /* Detect a new part. An offset of 0 is not enough, since a part's first call may bring no
     * data. */
    if (!form->count || strcmp(part->name, name) != 0 || (offset == 0 && part->size)) {
        if (form->count == FORM_MAX_PARTS)
            return fail(form->error, BLURD_ERROR_LIMIT, "the form has more than %d parts",
                        FORM_MAX_PARTS);
        if (form_find(form, name) && (file_name || form_find(form, name)->is_file))
            return fail(form->error, BLURD_ERROR_INVALID, "the form has two parts named \"%s\"",
                        name);
        part = &form->parts[form->count++];
        *part = (struct part){.file = memfd_create("part", MFD_CLOEXEC), .is_file = file_name};
        snprintf(part->name, sizeof part->name, "%s", name);
    }
    part->size += size;
    return write(part->file, data, size) == (ssize_t)size ||
           fail(form->error, BLURD_ERROR_RESOURCES, "there is no memory for the form");
}

static bool fail_malformed(struct form *form)
{
    return !form->error->code &&
           fail(form->error, BLURD_ERROR_INVALID,
                "the form is cut short, or is not multipart/form-data with a boundary");
}

bool form_begin(struct form *form, struct MHD_Connection *connection, struct blurd_error *error)
{
    form->error = error;
    form->parser = MHD_create_post_processor(connection, PARSER_BYTES, on_part, form);
    return form->parser || fail_malformed(form);
}

bool form_receive(struct form *form, const char *data, size_t size)
{
    return MHD_post_process(form->parser, data, size) == MHD_YES || fail_malformed(form);
}

bool form_end(struct form *form)
{
    bool complete = MHD_destroy_post_processor(form->parser) == MHD_YES;
    form->parser = NULL;
    return complete || fail_malformed(form);
}

void form_finish(struct form *form)
{
    if (form->parser)
        MHD_destroy_post_processor(form->parser);
    form->parser = NULL;
    while (form->count)
        close(form->parts[--form->count].file);
}

const struct part *form_find(const struct form *form, const char *name)
{
    for (int i = 0; i < form->count; i++) {
        if (strcmp(form->parts[i].name, name) == 0)
            return &form->parts[i];
    }
    return NULL;
}

const struct part *form_picture(const struct form *form, struct blurd_error *error)
{
    const struct part *picture = form_find(form, "image");
    if (picture)
        return picture;
    int files = 0;
    for (const struct part *part = form->parts; part < form->parts + form->count; part++) {
        if (part->is_file && strcmp(part->name, "recipe") != 0 && files++ == 0)
            picture = part;
    }
    if (files != 1)
        set_error(error, BLURD_ERROR_INVALID, "the form has %d files, and none is named image",
                  files);
    return files == 1 ? picture : NULL;
}
