/* Searches XMP with GLib's markup parser. */
#include "codec/worker/xmp.h"

#include <math.h>

/* A list's text lies this deep in its property: the property, rdf:Seq and rdf:li. */
#define LIST_DEPTH 3

struct search {
    const char *name;
    GPtrArray *values;
};

static void add_value(struct search *search, const char *text, size_t size)
{
    g_autofree char *value = g_strndup(text, size);
    if (*g_strstrip(value))
        g_ptr_array_add(search->values, g_steal_pointer(&value));
}

static void on_element(GMarkupParseContext *context, const char *name, const char **keys,
                       const char **values, void *user, GError **error)
{
    (void)context, (void)name, (void)error;
    struct search *search = user;
    for (; *keys; keys++, values++) {
        if (strcmp(*keys, search->name) == 0)
            add_value(search, *values, strlen(*values));
    }
}

static void on_text(GMarkupParseContext *context, const char *text, size_t size, void *user,
                    GError **error)
{
    (void)error;
    struct search *search = user;
    const GSList *element = g_markup_parse_context_get_element_stack(context);
    for (int depth = 0; element && depth < LIST_DEPTH; element = element->next, depth++) {
        if (strcmp(element->data, search->name) == 0)
            add_value(search, text, size);
    }
}

GPtrArray *xmp_values(struct bytes packet, const char *name)
{
    static const GMarkupParser parser = {.start_element = on_element, .text = on_text};
    struct search search = {name, g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, &search, NULL);
    if (bytes_find(packet, name).size)
        g_markup_parse_context_parse(context, (const char *)packet.data, (gssize)packet.size, NULL);
    return search.values;
}

double xmp_number(struct bytes packet, const char *name, unsigned index, double fallback)
{
    g_autoptr(GPtrArray) values = xmp_values(packet, name);
    double number =
        values->len ? g_ascii_strtod(values->pdata[MIN(index, values->len - 1)], NULL) : NAN;
    return isfinite(number) ? number : fallback;
}
