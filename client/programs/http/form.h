/* The parts of a multipart/form-data body, each in a memfd. */
#pragma once

#include <microhttpd.h>

#include "http/common.h"

#define FORM_MOST_PARTS 32

/* It starts out zeroed. */
struct form {
    struct MHD_PostProcessor *parser;
    int count;
    struct part {
        char name[64];
        int file;
        uint64_t size;
        bool is_file; /* it came with a file's name */
    } parts[FORM_MOST_PARTS];
    struct blurd_error *error;
};

/* Later failures go to the same `error`. */
bool form_begin(struct form *form, struct MHD_Connection *connection, struct blurd_error *error);
bool form_receive(struct form *form, const char *data, size_t size);
bool form_end(struct form *form);
void form_finish(struct form *form);

/* NULL if there is none. */
const struct part *form_find(const struct form *form, const char *name);
/* The part named image, or else the only file. */
const struct part *form_picture(const struct form *form, struct blurd_error *error);
