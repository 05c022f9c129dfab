/* Checks of the Host and Origin headers, against DNS rebinding and cross-site requests. */
#include "http/guard.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

#include "http/negotiate.h"

#define NAME_SIZE 300

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* The Host header without its port, and without the dot that may end a fully qualified name. */
static const char *host_name(struct MHD_Connection *connection, char name[NAME_SIZE])
{
    const char *host = header(connection, MHD_HTTP_HEADER_HOST);
    host = host ? host : "";
    size_t length = *host == '[' ? strcspn(host, "]") + 1 : strcspn(host, ":");
    length -= length && host[length - 1] == '.';
    snprintf(name, NAME_SIZE, "%.*s", (int)length, host);
    return name;
}

/* Whether the name is an IP address or under localhost, which no stranger's DNS server can answer
 * for. */
static bool is_own_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return !*name || *name == '[' || inet_pton(AF_INET, name, &(struct in_addr){0}) == 1 ||
           strcasecmp(dot ? dot + 1 : name, "localhost") == 0;
}

static bool is_listed(const struct site *site, const char *name)
{
    return site->hosts && (list_has(site->hosts, name) || list_has(site->hosts, "*"));
}

bool guard_host(const struct site *site, struct MHD_Connection *connection,
                struct blurd_error *error)
{
    char name[NAME_SIZE];
    host_name(connection, name);
    return (!site->is_loopback && !site->hosts) || is_own_name(name) || is_listed(site, name) ||
           fail(error, ERROR_FORBIDDEN,
                "this gateway does not answer to the name \"%.100s\"; see --hosts", name);
}

/* Recognises a proxy by what no page can make a browser send to another origin: one of these
 * headers, or HTTP/1.0, which nginx speaks by default. A name from --hosts also means a proxy. */
static bool is_proxied(struct MHD_Connection *connection, const char *version)
{
    char name[NAME_SIZE];
    return strcmp(version, MHD_HTTP_VERSION_1_0) == 0 || header(connection, "Forwarded") ||
           header(connection, "X-Forwarded-For") || header(connection, "X-Real-IP") ||
           header(connection, MHD_HTTP_HEADER_VIA) || !is_own_name(host_name(connection, name));
}

/* The scheme, host and port of the page that asks, or empty. An <img> gives only a Referer. */
static const char *page_origin(struct MHD_Connection *connection, char origin[NAME_SIZE])
{
    const char *url = header(connection, MHD_HTTP_HEADER_ORIGIN);
    url = url ? url : header(connection, MHD_HTTP_HEADER_REFERER);
    const char *host = url ? strstr(url, "://") : NULL;
    snprintf(origin, NAME_SIZE, "%.*s",
             host ? (int)(host + 3 - url) + (int)strcspn(host + 3, "/?#") : NAME_SIZE,
             url ? url : "");
    return origin;
}

bool guard_site(const struct site *site, struct MHD_Connection *connection, const char *version,
                struct blurd_error *error)
{
    if (!site->is_loopback || is_proxied(connection, version))
        return true;
    char origin[NAME_SIZE], own[NAME_SIZE];
    const char *relation = header(connection, "Sec-Fetch-Site"),
               *host = header(connection, MHD_HTTP_HEADER_HOST);
    snprintf(own, sizeof own, "http://%s", host ? host : "");
    page_origin(connection, origin);
    /* Browsers send Sec-Fetch-Site only to addresses that they trust, and old ones never do. */
    bool is_foreign = relation
                          ? strcmp(relation, "same-origin") != 0 && strcmp(relation, "none") != 0
                          : *origin && strcasecmp(origin, own) != 0;
    return !is_foreign ||
           (site->cors &&
            (list_has(site->cors, "*") || (*origin && list_has(site->cors, origin)))) ||
           fail(error, ERROR_FORBIDDEN,
                "this gateway does no work for a page of %.100s; see --cors, or behind a proxy "
                "--hosts",
                *origin ? origin : "another site");
}
