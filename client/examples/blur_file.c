/* Motion-blurs an image file:  blur-file photo.jpg > blurred.png
 *
 *     cc blur_file.c $(pkg-config --cflags --libs blurd) -o blur-file */
#include <blurd.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file) {
        fputs("usage: blur-file READABLE-IMAGE > OUT.png\n", stderr);
        return 2;
    }

    struct blurd_error error;
    struct blurd_options options = {.size = sizeof options, .daemon = BLURD_DAEMON_ANY};
    struct blurd *blurd = blurd_connect(&options, &error);
    struct blurd_chain *chain =
        blurd ? blurd_chain_parse("motion:length=40,angle=30", &error) : NULL;
    struct blurd_request request = {
        .size = sizeof request,
        .chain = chain,
        .input = chain ? blurd_buffer_import_file(blurd, fileno(file), &error) : NULL,
        .format = BLURD_FORMAT_PNG,
    };
    struct blurd_buffer *png = request.input ? blurd_run(blurd, &request, &error) : NULL;

    bool done = png && fwrite(blurd_buffer_data(png), blurd_buffer_size(png), 1, stdout) == 1;
    if (!png)
        fprintf(stderr, "%s\n", error.message);

    blurd_buffer_destroy(png);
    blurd_buffer_destroy(request.input);
    blurd_chain_destroy(chain);
    blurd_disconnect(blurd);
    fclose(file);
    return !done;
}
