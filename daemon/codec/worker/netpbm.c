/* Netpbm's formats, and PFM. libvips knows no PAM, and no largest value but 255 and 65535. */
#include "codec/worker/encode.h"
#include "codec/worker/picture.h"
#include "codec/worker/samples.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define WORD_SIZE 32

struct reader {
    struct bytes file;
    size_t at;
    char kind; /* the character after the P */
    double width, height, channels;
    bool has_inks;
    double top; /* the largest value; in a PFM the scale, which is negative for little-endian */
};

static bool knows(struct bytes file)
{
    return file.size > 2 && file.data[0] == 'P' && file.data[1] &&
           strchr("1234567Ff", file.data[1]) &&
           (g_ascii_isspace(file.data[2]) || file.data[2] == '#');
}

/* Returns false at the end of the file. */
static bool read_word(struct reader *reader, char word[WORD_SIZE], size_t longest)
{
    size_t length = 0;
    for (bool comment = false; reader->at < reader->file.size && length < longest; reader->at++) {
        char letter = (char)reader->file.data[reader->at];
        comment = letter == '#' || (comment && letter != '\n' && letter != '\r');
        if (length && !comment && g_ascii_isspace(letter))
            break;
        if (!comment && !g_ascii_isspace(letter))
            word[length++] = letter;
    }
    word[length] = '\0';
    return length;
}

/* Reads a number in text, or returns NaN if there is none. */
static double read_number(struct reader *reader, size_t longest)
{
    char word[WORD_SIZE], *end;
    if (!read_word(reader, word, longest))
        return NAN;
    double number = g_ascii_strtod(word, &end);
    return *end ? NAN : number;
}

static bool is_whole(double number, double most)
{
    return number >= 1 && number <= most && number == floor(number);
}

static bool read_header(struct reader *reader)
{
    static const char *const keys[] = {"WIDTH", "HEIGHT", "MAXVAL", "DEPTH"};
    double *fields[] = {&reader->width, &reader->height, &reader->top, &reader->channels};
    char word[WORD_SIZE];
    reader->channels = strchr("36F", reader->kind) ? 3 : 1;
    reader->top = 1;
    for (int i = 0; reader->kind != '7' && i < (strchr("14", reader->kind) ? 2 : 3); i++)
        *fields[i] = read_number(reader, WORD_SIZE - 1);
    while (reader->kind == '7' && read_word(reader, word, WORD_SIZE - 1) &&
           strcmp(word, "ENDHDR") != 0) {
        reader->has_inks |= g_str_has_prefix(word, "CMYK");
        for (int i = 0; i < COUNT_OF(keys); i++) {
            if (strcmp(word, keys[i]) == 0)
                *fields[i] = read_number(reader, WORD_SIZE - 1);
        }
    }
    reader->at++;
    return is_whole(reader->width, 1e15) && is_whole(reader->height, 1e15) &&
           is_whole(reader->channels, 1e15) &&
           (strchr("Ff", reader->kind) ? isnormal(reader->top) : is_whole(reader->top, UINT16_MAX));
}

/* Reads the next sample. Returns NaN if a text file has no number there. */
static float read_sample(struct reader *reader, int x)
{
    if (reader->kind == '1')
        return 1 - (float)read_number(reader, 1);
    if (reader->kind <= '3')
        return (float)(read_number(reader, WORD_SIZE - 1) / reader->top);
    if (reader->kind == '4') {
        unsigned bit = bytes_number(reader->file, reader->at, 1) >> (7 - x % 8) & 1;
        reader->at += x % 8 == 7 || x + 1 == (int)reader->width;
        return (float)!bit;
    }
    size_t length = reader->kind > '7' ? 4 : reader->top > UINT8_MAX ? 2 : 1;
    union {
        uint32_t bits;
        float value;
    } word = {bytes_number(reader->file, reader->at, length)};
    reader->at += length;
    if (reader->top < 0)
        word.bits = __builtin_bswap32(word.bits);
    return length == 4 ? word.value : (float)word.bits / (float)reader->top;
}

/* Whether the pixels can be copied as bytes. That has a fast path, since screen grabbers and lock
 * screens pass such files around. */
static bool has_plain_bytes(double channels, double top, const struct image *image)
{
    return channels >= 3 && top == UINT8_MAX && image->format == PIXEL_RGBA8;
}

static bool read_bytes(const struct reader *reader, const struct image *canvas)
{
    size_t count = (size_t)canvas->width * (size_t)canvas->height, size = (size_t)reader->channels;
    if (reader->at + count * size > reader->file.size)
        return false;
    const unsigned char *from = reader->file.data + reader->at;
    unsigned char *to = canvas->pixels;
    /* A word reaches one byte past a pixel of three, so the last is copied apart. */
    uint32_t word = 0, alpha = size == 3 ? GUINT32_TO_LE(0xff000000) : 0;
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count)
            memcpy(&word, from + size * i, sizeof word);
        else
            memcpy(&word, from + size * i, size);
        memcpy(to + 4 * i, &(uint32_t){word | alpha}, sizeof word);
    }
    return true;
}

static bool read_pixels(struct reader *reader, struct image canvas)
{
    int channels = (int)reader->channels;
    if (strchr("67", reader->kind) && has_plain_bytes(channels, reader->top, &canvas))
        return read_bytes(reader, &canvas);
    canvas.flipped = reader->kind > '7';
    for (int y = 0; y < canvas.height; y++) {
        for (int x = 0; x < canvas.width; x++) {
            for (int c = 0; c < channels; c++) {
                float value = read_sample(reader, x);
                if (reader->at > reader->file.size || (reader->kind <= '3' && isnan(value)))
                    return false;
                sample_set(&canvas, x, y, channels > 2 ? c : c ? 3 : GREY, value);
            }
        }
    }
    return true;
}

/* In the binary kinds, another picture may follow the pixels. */
static bool has_more_pictures(const struct reader *reader)
{
    double row = reader->kind == '4'
                     ? ceil(reader->width / 8)
                     : reader->width * reader->channels * (reader->top > UINT8_MAX ? 2 : 1);
    double end = (double)reader->at + row * reader->height;
    return reader->kind >= '4' && reader->kind <= '7' && end < (double)reader->file.size &&
           reader->file.data[(size_t)end] == 'P';
}

static bool open_netpbm(struct bytes file, const struct reading *how, struct picture *picture,
                        struct error *error)
{
    static const char *const names[] = {"PBM", "PGM", "PPM"};
    struct reader reader = {.file = file, .at = 2, .kind = (char)file.data[1]};
    picture->floating = reader.kind > '7';
    picture->format = picture->floating    ? "PFM"
                      : reader.kind == '7' ? "PAM"
                                           : names[(reader.kind - '1') % 3];
    if (!read_header(&reader))
        return picture_fail(picture, "its header lacks a size or a largest value", error);
    if (!image_check_size("the image", (int64_t)reader.width, (int64_t)reader.height, error))
        return false;
    if (reader.has_inks)
        return picture_refuse(picture, "CMYK", error);
    if (reader.channels > 4)
        return picture_refuse(picture, "more than 4 channels", error);
    picture->width = (int)reader.width;
    picture->height = (int)reader.height;
    picture->bits = picture->floating ? 32 : (int)g_bit_storage((gulong)reader.top);
    picture->alpha = (int)reader.channels % 2 ? ALPHA_OPAQUE : ALPHA_STRAIGHT;
    if (has_more_pictures(&reader))
        picture->extras = "further pictures";
    if (picture->floating)
        colour_set_linear(&picture->colour, NULL);
    return !how->target || (picture_canvas(picture, how, error) &&
                            (read_pixels(&reader, picture->canvas) ||
                             picture_fail(picture, "it lacks pixels", error)));
}

const struct decoder decoder_netpbm = {
    .name = "PPM, PGM, PAM, PFM", .knows = knows, .open = open_netpbm};

static void write_pixel(FILE *to, const struct encoding *job, int x, int y, int channels,
                        uint32_t background)
{
    float pixel[4], top = job->image->format == PIXEL_RGBA16 ? UINT16_MAX : UINT8_MAX;
    for (int c = 0; c < 4; c++)
        pixel[c] = sample_get(job->image, x, y, c);
    for (int c = 0; channels < 4 && c < 3; c++)
        pixel[c] += (1 - pixel[3]) * ((float)(background >> (24 - 8 * c) & 255) / 255 - pixel[c]);
    if (channels == 1)
        pixel[0] = 0.2126F * pixel[0] + 0.7152F * pixel[1] + 0.0722F * pixel[2];
    for (int c = 0; c < channels; c++) {
        int level = (int)lrintf(pixel[c] * top);
        if (top > UINT8_MAX)
            putc_unlocked(level >> 8, to);
        putc_unlocked(level & 255, to);
    }
}

static bool write_bytes(FILE *to, const struct image *image, size_t channels)
{
    size_t width = (size_t)image->width;
    unsigned char *row = g_try_malloc(4 * width);
    if (!row)
        return false;
    for (int y = 0; y < image->height; y++) {
        const unsigned char *from = image_at(image, 0, y);
        for (size_t x = 0; x < width; x++)
            memcpy(row + channels * x, from + 4 * x, 4);
        fwrite_unlocked(row, channels, width, to);
    }
    g_free(row);
    return true;
}

bool netpbm_encode(const struct encoding *job, struct error *error)
{
    const struct image *image = job->image;
    Blurd__Encoding kind = job->how->encoder->encoding;
    int channels = kind == BLURD__ENCODING__ENCODING_PGM                                   ? 1
                   : kind == BLURD__ENCODING__ENCODING_PAM && image->alpha != ALPHA_OPAQUE ? 4
                                                                                           : 3;
    int top = image->format == PIXEL_RGBA16 ? UINT16_MAX : UINT8_MAX;
    uint32_t background = job->how->options.background;
    FILE *to = fdopen(dup(job->fd), "w");
    if (!to)
        return encoding_fail(job, strerror(errno), error);
    static char buffer[256 << 10];
    setvbuf(to, buffer, _IOFBF, sizeof buffer);
    if (kind == BLURD__ENCODING__ENCODING_PFM)
        fprintf(to, "PF\n%d %d\n-1.0\n", image->width, image->height);
    else if (kind == BLURD__ENCODING__ENCODING_PAM)
        fprintf(to, "P7\nWIDTH %d\nHEIGHT %d\nDEPTH %d\nMAXVAL %d\nTUPLTYPE RGB%s\nENDHDR\n",
                image->width, image->height, channels, top, channels == 4 ? "_ALPHA" : "");
    else
        fprintf(to, "P%d\n%d %d\n%d\n", channels == 1 ? 5 : 6, image->width, image->height, top);
    bool copies =
        has_plain_bytes(channels, top, image) && (channels == 4 || image->alpha == ALPHA_OPAQUE);
    bool failed = copies && !write_bytes(to, image, (size_t)channels);
    for (int y = 0; !copies && y < image->height; y++) {
        for (int x = 0; x < image->width; x++) {
            if (kind == BLURD__ENCODING__ENCODING_PFM)
                fwrite_unlocked(image_at(image, x, image->height - 1 - y), sizeof(float), 3, to);
            else
                write_pixel(to, job, x, y, channels, background);
        }
    }
    failed |= ferror(to) != 0;
    return (fclose(to) == 0 && !failed) || encoding_fail(job, strerror(errno), error);
}
