/* What a request asks for, and whether it may: its signature, preset, query and form fields. */
#pragma once

#include "http/form.h"
#include "http/query.h"
#include "http/site.h"

/* Checks a URL's signature and expiry, if the site has a key. Cuts the signature off the end of
 * `target`, which is the path and query as they were sent. Lowers `max_age` to the seconds that the
 * URL has left. */
bool order_check_signature(const struct site *site, struct MHD_Connection *connection, char *target,
                           uint64_t *max_age, struct blurd_error *error);

/* Reads the preset, the query and the form's fields into a new query, or fails with NULL. `form`
 * may have no parts. */
struct query *order_read(const struct site *site, struct MHD_Connection *connection,
                         enum route route, const struct form *form, struct blurd_error *error);
