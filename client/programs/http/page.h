/* The files of client/programs/page, which are built into the program. */
#pragma once

#include "http/answers.h"

bool page_has(const char *path);
struct answer page_answer(const char *path);
