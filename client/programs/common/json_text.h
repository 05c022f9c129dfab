/* JSON as people's editors save it, which may begin with a byte order mark, and then be UTF-16. */
#pragma once

#include <jansson.h>

/* As json_loadb and json_load_file. */
json_t *json_text_load(const char *text, size_t size, size_t flags, json_error_t *problem);
json_t *json_text_load_file(const char *path, size_t flags, json_error_t *problem);
