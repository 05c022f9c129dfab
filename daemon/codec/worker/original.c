/* Reads an original's timing and credit, and writes the credit as XMP. */
#include "codec/worker/original.h"

#include "codec/worker/xmp.h"

#include <libexif/exif-data.h>

#define MAX_FIELD_BYTES 4096
#define MAX_BLOCK_BYTES ((size_t)1 << 20)
#define EXIF_START "Exif\0\0"

enum {
    CREATOR,
    RIGHTS,
    CREDIT,
    STATEMENT,
    FIELDS
};

static const struct field {
    const char *xmp, *open, *close; /* the XMP name, and the markup around its text */
    int exif;                       /* the EXIF tag, or 0 */
    int iptc;                       /* the number in IPTC's application record */
} fields[FIELDS] = {
    [CREATOR] = {"dc:creator", "<rdf:Seq><rdf:li>", "</rdf:li></rdf:Seq>", EXIF_TAG_ARTIST, 80},
    [RIGHTS] = {"dc:rights", "<rdf:Alt><rdf:li xml:lang=\"x-default\">", "</rdf:li></rdf:Alt>",
                EXIF_TAG_COPYRIGHT, 116},
    [CREDIT] = {"photoshop:Credit", "", "", 0, 110},
    [STATEMENT] = {"xmpRights:WebStatement", "", "", 0, -1},
};

void original_read_timing(struct original *original, const struct picture *picture)
{
    VipsImage *image = picture->pipeline;
    int *delays;
    if (!image || !vips_image_get_typeof(image, "delay") ||
        vips_image_get_array_int(image, "delay", &delays, &original->frames))
        return;
    original->delays = g_memdup2(delays, (size_t)original->frames * sizeof *delays);
    if (vips_image_get_typeof(image, "loop"))
        vips_image_get_int(image, "loop", &original->loops);
}

/* Text that is no UTF-8 is taken for Latin-1. A second value is joined to the first. */
static void add_text(char **field, const char *text, size_t size)
{
    size = strnlen(text, MIN(size, MAX_FIELD_BYTES));
    g_autoptr(GString) converted = g_string_new("");
    bool is_utf8 = g_utf8_validate_len(text, size, NULL);
    for (size_t i = 0; i < size; i++) {
        if (is_utf8)
            g_string_append_c(converted, text[i]);
        else
            g_string_append_unichar(converted, (unsigned char)text[i]);
    }
    char *own = converted->str;
    g_autofree char *before = *field;
    bool adds = *g_strstrip(own) && (!before || strlen(before) < MAX_FIELD_BYTES);
    *field =
        adds ? g_strjoin("; ", before ? before : own, before ? own : NULL, NULL) : g_strdup(before);
}

static struct bytes blob(const VipsImage *image, const char *name)
{
    const void *data;
    size_t size;
    return image && vips_image_get_typeof(image, name) &&
                   vips_image_get_blob(image, name, &data, &size) == 0
               ? (struct bytes){data, size}
               : (struct bytes){0};
}

/* Returns libvips' block of that name, or else searches the file: XMP and EXIF can be found by
 * their first bytes in any format. */
static struct bytes find_block(const VipsImage *image, const char *name, struct bytes file,
                               const char *start, size_t length)
{
    const unsigned char *found =
        blob(image, name).size ? NULL : memmem(file.data, file.size, start, length);
    return found ? (struct bytes){found,
                                  MIN((size_t)(file.data + file.size - found), MAX_BLOCK_BYTES)}
                 : blob(image, name);
}

static void read_xmp(char **text, struct bytes xmp, const char *name)
{
    g_autoptr(GPtrArray) values = xmp_values(xmp, name);
    for (unsigned i = 0; i < values->len; i++)
        add_text(text, values->pdata[i], strlen(values->pdata[i]));
}

static void read_exif(char **text, struct bytes block, int tag)
{
    g_autoptr(GByteArray) whole = g_byte_array_new();
    if (!bytes_have(block, 0, "Exif"))
        g_byte_array_append(whole, (const guint8 *)EXIF_START, sizeof EXIF_START - 1);
    g_byte_array_append(whole, block.data, (guint)block.size);
    ExifData *exif = tag ? exif_data_new_from_data(whole->data, whole->len) : NULL;
    const ExifEntry *entry =
        exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], (ExifTag)tag) : NULL;
    if (entry && entry->data)
        add_text(text, (const char *)entry->data, entry->size);
    exif_data_unref(exif);
}

/* IPTC's records lie among Photoshop's other resources, one after another. */
static void read_iptc(char **text, struct bytes iptc, int number)
{
    const unsigned char *resource = iptc.size ? memmem(iptc.data, iptc.size, "8BIM\4\4", 6) : NULL;
    size_t at = resource ? (size_t)(resource - iptc.data) + 6 : 0;
    if (resource)
        at += (bytes_number(iptc, at, 1) | 1) + 5;
    for (size_t size; bytes_have(iptc, at, "\x1c") &&
                      at + 5 + (size = bytes_number(iptc, at + 3, 2)) <= iptc.size;
         at += 5 + size) {
        if (iptc.data[at + 1] == 2 && iptc.data[at + 2] == number)
            add_text(text, (const char *)iptc.data + at + 5, size);
    }
}

static char *write_xmp(char *const texts[FIELDS])
{
    g_autoptr(GString) body = g_string_new("");
    for (int i = 0; i < FIELDS; i++) {
        g_autofree char *text = texts[i] ? g_markup_escape_text(texts[i], -1) : NULL;
        if (text)
            g_string_append_printf(body, "<%s>%s%s%s</%s>", fields[i].xmp, fields[i].open, text,
                                   fields[i].close, fields[i].xmp);
    }
    return !body->len
               ? NULL
               : g_strdup_printf("<?xpacket begin=\"\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?><x:xmpmeta "
                                 "xmlns:x=\"adobe:ns:meta/\">"
                                 "<rdf:RDF "
                                 "xmlns:rdf=\"http://www.w3.org/1999/02/"
                                 "22-rdf-syntax-ns#\"><rdf:Description rdf:about=\"\" "
                                 "xmlns:dc=\"http://purl.org/dc/elements/1.1/\" "
                                 "xmlns:photoshop=\"http://ns.adobe.com/photoshop/1.0/\" "
                                 "xmlns:xmpRights=\"http://ns.adobe.com/xap/1.0/rights/\">%s</"
                                 "rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end=\"r\"?>",
                                 body->str);
}

void original_read_credit(struct original *original, const struct picture *picture,
                          struct bytes file)
{
    const VipsImage *image = picture->pipeline;
    const char *own[FIELDS] = {[CREATOR] = picture->artist, [RIGHTS] = picture->copyright};
    struct bytes exif =
        find_block(image, VIPS_META_EXIF_NAME, file, EXIF_START, sizeof EXIF_START - 1);
    char *texts[FIELDS] = {0};
    struct bytes xmp =
        find_block(image, VIPS_META_XMP_NAME, file, "<x:xmpmeta", strlen("<x:xmpmeta"));
    for (int i = 0; i < FIELDS; i++) {
        read_xmp(&texts[i], xmp, fields[i].xmp);
        if (!texts[i])
            read_iptc(&texts[i], blob(image, VIPS_META_IPTC_NAME), fields[i].iptc);
        if (!texts[i] && own[i])
            add_text(&texts[i], own[i], strlen(own[i]));
        if (!texts[i] && exif.size)
            read_exif(&texts[i], exif, fields[i].exif);
    }
    original->xmp = write_xmp(texts);
    original->artist = g_steal_pointer(&texts[CREATOR]);
    original->copyright = g_steal_pointer(&texts[RIGHTS]);
    for (int i = 0; i < FIELDS; i++)
        g_free(texts[i]);
}

void original_finish(struct original *original)
{
    colour_finish(&original->gamut);
    g_free(original->delays);
    g_free(original->artist);
    g_free(original->copyright);
    g_free(original->xmp);
}
