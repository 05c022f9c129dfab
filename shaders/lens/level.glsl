// Writes one pixel of a level, in the three texels that layout.h describes.
void write_level(ivec2 at, Light near, Light far)
{
    if (!in_picture(at.x << int(lens.level), at.y << int(lens.level)))
        return;
    int rows = imageSize(target).y / LEVEL_TEXELS;
    WRITE(at.x, at.y, near.colour);
    WRITE(at.x, at.y + rows, far.colour);
    WRITE(at.x, at.y + 2 * rows, covers_of(near, far));
}
