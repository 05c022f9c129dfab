/* The files of client/programs/page, which are built into the program, and the route that parses
 * effects for them. */
#pragma once

#include "http/answers.h"
#include "http/backend.h"

bool page_has(const char *path);
struct answer page_answer(const char *path, struct MHD_Connection *connection,
                          struct backend *backend);
