/* Searches a JPEG's segments and appended files for gain and depth maps. */
#include "codec/worker/jpeg_parts.h"

#include "codec/worker/xmp.h"

#define JPEG_START "\xff\xd8\xff"
#define START_OF_SCAN 0xda
#define XMP_NAME "http://ns.adobe.com/xap/1.0/"
#define EXTENDED_XMP_NAME "http://ns.adobe.com/xmp/extension/"
/* A digest, the whole length and this piece's offset come before each piece of extended XMP. */
#define EXTENDED_XMP_HEADER 40
#define ISO_GAIN_MAP_NAME "urn:iso:std:iso:ts:21496:-1"
/* Phones append a handful of pictures. This limit bounds the search in a file full of start
 * markers. */
#define MAX_APPENDED 32

/* The payload of the next segment that starts with `name` and a NUL, from `*at` on. */
static struct bytes next_segment(struct bytes jpeg, const char *name, size_t *at)
{
    while (bytes_have(jpeg, *at, "\xff") && bytes_number(jpeg, *at + 1, 1) != START_OF_SCAN) {
        struct bytes segment = bytes_part(jpeg, *at + 2, bytes_number(jpeg, *at + 2, 2));
        *at += 2 + segment.size;
        if (bytes_have(segment, 2, name))
            return bytes_part(segment, 2 + strlen(name) + 1, SIZE_MAX);
    }
    return (struct bytes){0};
}

static struct bytes first_segment(struct bytes jpeg, const char *name)
{
    return next_segment(jpeg, name, &(size_t){2});
}

/* Entropy-coded data never holds a JPEG's first bytes, so appended pictures are found by those. The
 * index of the Multi-Picture Format would say the same, but editors leave its offsets stale. */
static struct bytes next_appended(struct bytes previous)
{
    return bytes_find(bytes_part(previous, 1, SIZE_MAX), JPEG_START);
}

static bool has_index_of_pictures(struct bytes file)
{
    return first_segment(file, "MPF").size ||
           bytes_find(first_segment(file, XMP_NAME), "Container:").size;
}

struct bytes jpeg_find_gain_map(struct bytes file, struct gain_map *gain)
{
    struct bytes part = file;
    for (int i = has_index_of_pictures(file) ? MAX_APPENDED : 0;
         i && (part = next_appended(part)).size; i--) {
        struct bytes xmp = first_segment(part, XMP_NAME);
        if (gain_map_read_iso(gain, first_segment(part, ISO_GAIN_MAP_NAME)) ||
            gain_map_read_xmp(gain, xmp) ||
            (bytes_find(xmp, "ns.apple.com/HDRGainMap/").size && gain_map_read_apple(gain, file)))
            return part;
    }
    return (struct bytes){0};
}

/* An iPhone appends a JPEG of disparities. */
static struct bytes find_apple_depth(struct bytes file)
{
    struct bytes part = file;
    for (int i = has_index_of_pictures(file) ? MAX_APPENDED : 0;
         i && (part = next_appended(part)).size; i--) {
        if (bytes_find(first_segment(part, XMP_NAME), "ns.apple.com/depthData/").size)
            return part;
    }
    return (struct bytes){0};
}

/* Android's Dynamic Depth lists the appended files with their lengths. The last file ends where the
 * JPEG does. */
static struct bytes find_in_container(struct bytes file, struct bytes xmp)
{
    g_autoptr(GPtrArray) lengths = xmp_values(xmp, "Item:Length");
    g_autoptr(GPtrArray) names =
        xmp_values(xmp, bytes_find(xmp, "Item:DataURI").size ? "Item:DataURI" : "Item:Semantic");
    size_t start = file.size;
    for (unsigned back = 1; back <= MIN(lengths->len, names->len); back++) {
        const char *name = names->pdata[names->len - back];
        size_t length = g_ascii_strtoull(lengths->pdata[lengths->len - back], NULL, 10);
        if (length >= start)
            break;
        start -= length;
        if (strcmp(name, "Depth") == 0 || g_str_has_suffix(name, "depthmap"))
            return bytes_part(file, start, length);
    }
    return (struct bytes){0};
}

/* Google's older format has the file in the XMP itself, in base64. */
static struct bytes find_in_xmp(struct bytes xmp, void **owned)
{
    g_autoptr(GPtrArray) texts = xmp_values(xmp, "GDepth:Data");
    gsize size = 0;
    if (texts->len)
        *owned = g_base64_decode(texts->pdata[0], &size);
    return (struct bytes){*owned, size};
}

/* Both of Google's formats store distances between a near and a far plane. */
static void read_range(struct bytes xmp, struct depth_coding *depth)
{
    if (bytes_find(xmp, "RangeLinear").size)
        depth->kind = DEPTH_DISTANCE;
    depth->near =
        xmp_number(xmp, "GDepth:Near", 0, xmp_number(xmp, "DepthMap:Near", 0, depth->near));
    depth->far = xmp_number(xmp, "GDepth:Far", 0, xmp_number(xmp, "DepthMap:Far", 0, depth->far));
}

struct bytes jpeg_find_depth(struct bytes file, struct depth_coding *depth, void **owned)
{
    struct bytes map = find_apple_depth(file);
    if (map.size) {
        depth->kind = DEPTH_DISPARITY;
        return map;
    }
    g_autoptr(GByteArray) extended = g_byte_array_new();
    size_t at = 2;
    for (struct bytes piece; (piece = bytes_part(next_segment(file, EXTENDED_XMP_NAME, &at),
                                                 EXTENDED_XMP_HEADER, SIZE_MAX))
                                 .size;)
        g_byte_array_append(extended, piece.data, (guint)piece.size);
    const struct bytes packets[] = {first_segment(file, XMP_NAME), {extended->data, extended->len}};
    struct depth_coding found = {.kind = DEPTH_REVERSED_DISPARITY};
    for (int i = 0; i < COUNT_OF(packets); i++) {
        read_range(packets[i], &found);
        if (!map.size)
            map = find_in_container(file, packets[i]);
        if (!map.size && !*owned)
            map = find_in_xmp(packets[i], owned);
    }
    if (map.size)
        *depth = found;
    return map;
}

bool jpeg_has_parts(struct bytes file)
{
    static const char *const marks[] = {
        "ns.adobe.com/hdr-gain-map/",         "ns.apple.com/HDRGainMap/",
        "urn:iso:std:iso:ts:21496",           "ns.google.com/photos/1.0/container/",
        "ns.google.com/photos/1.0/depthmap/", "MotionPhoto_Data"};
    for (int i = 0; i < COUNT_OF(marks); i++) {
        if (bytes_find(file, marks[i]).size)
            return true;
    }
    return false;
}
