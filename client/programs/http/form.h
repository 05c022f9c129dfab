/* The parts of a multipart/form-data body, each in a memfd. */
#pragma once

#include <microhttpd.h>

#include "http/common.h"

#define FORM_MAX_PARTS 32 /* a render tracks the used ones in a 32-bit mask */

/* Zero a form before its first use. */
struct form {
    struct MHD_PostProcessor *parser;
    int count;
    struct part {
        char name[64];
        int file;
        uint64_t size;
        bool is_file; /* the part came with a filename */
    } parts[FORM_MAX_PARTS];
    struct blurd_error *error;
};

/* Starts parsing. Failures of form_receive and form_end go to the same `error`. */
bool form_begin(struct form *form, struct MHD_Connection *connection, struct blurd_error *error);
bool form_receive(struct form *form, const char *data, size_t size);
bool form_end(struct form *form);
void form_finish(struct form *form);

/* The first part with that name, or NULL. */
const struct part *form_find(const struct form *form, const char *name);
/* The part named image, or else the only file. Fails if there is neither. */
const struct part *form_picture(const struct form *form, struct blurd_error *error);
