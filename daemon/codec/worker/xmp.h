/* Reads properties from a packet of XMP, by the prefixes that their specifications give them. */
#pragma once

#include "codec/worker/bytes.h"

#include <glib.h>

/* Every value of a property such as "dc:creator", in order, whether it is written as an attribute,
 * an element or a list. The caller frees the array of strings. */
GPtrArray *xmp_values(struct bytes packet, const char *name);

/* The number at `index` in the property's list, else its last one, else `fallback`. */
double xmp_number(struct bytes packet, const char *name, unsigned index, double fallback);
