/* What the C examples of the manual take from the program around them. */
#include <blurd.h>
#include <stdio.h>

enum {
    PLAIN_FRAME,
    BLURRED_FRAME
};

extern struct blurd *blurd;
extern struct blurd_error error;
extern struct blurd_chain *chain;
extern struct blurd_buffer *in, *out, *input, *output;
extern void *screen;

void draw_into(void *pixels);
struct blurd_buffer *decode_next(void);
void encode(struct blurd_buffer *frame);
void present(void *user, int which);
void retry_later(void);
