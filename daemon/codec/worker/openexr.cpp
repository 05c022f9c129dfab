/* Reads OpenEXR files through the C++ library, behind the interface of openexr.h. */
#include "codec/worker/openexr_file.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfPartType.h>
#include <ImfStandardAttributes.h>
#include <algorithm>
#include <cstring>
#include <vector>

namespace
{

constexpr int longest_side = 1 << 17;

class memory_stream : public Imf::IStream
{
    const char *data;
    uint64_t size, at = 0;

  public:
    memory_stream(const void *bytes, size_t length)
        : IStream("file"), data(static_cast<const char *>(bytes)), size(length)
    {
    }

    bool read(char *to, int count) override
    {
        if (count < 0 || at > size || static_cast<uint64_t>(count) > size - at)
            throw Iex::InputExc("It ends early.");
        memcpy(to, data + at, static_cast<size_t>(count));
        at += static_cast<uint64_t>(count);
        return at < size;
    }
    uint64_t tellg() override
    {
        return at;
    }
    void seekg(uint64_t position) override
    {
        at = position;
    }
};

} // namespace

char openexr_last_failure[256];

const char *openexr_failure(void)
{
    return openexr_last_failure;
}

struct openexr *openexr_open(const void *data, size_t size)
{
    Imf::Header::setMaxImageSize(longest_side, longest_side);
    Imf::Header::setMaxTileSize(longest_side, longest_side);
    openexr *file = nullptr;
    attempt([&] {
        auto stream = std::make_unique<memory_stream>(data, size);
        auto parts = std::make_unique<Imf::MultiPartInputFile>(*stream, 0);
        file = new openexr{std::move(stream), std::move(parts)};
    });
    return file;
}

void openexr_close(struct openexr *file)
{
    delete file;
}

int openexr_part_count(const struct openexr *file)
{
    return file->parts->parts();
}

struct openexr_part openexr_part(const struct openexr *file, int part)
{
    const Imf::Header &header = file->parts->header(part);
    const Imath::Box2i &display = header.displayWindow(), &data = header.dataWindow();
    struct openexr_part found = {};
    found.name = header.hasName() ? header.name().c_str() : "";
    found.width = side(display.min.x, display.max.x);
    found.height = side(display.min.y, display.max.y);
    found.data_width = side(data.min.x, data.max.x);
    found.data_height = side(data.min.y, data.max.y);
    const Imath::Box2i both = with_overscan(header);
    const int past[] = {side(both.min.x, display.min.x), side(both.min.y, display.min.y),
                        side(display.max.x, both.max.x), side(display.max.y, both.max.y)};
    for (int i = 0; i < 4; i++)
        found.overscan[i] = static_cast<uint32_t>(past[i] - 1);
    const auto *space = header.findTypedAttribute<Imf::StringAttribute>("colorInteropID");
    found.colour_space = space ? space->value().c_str() : "";
    found.deep = header.hasType() && Imf::isDeepData(header.type());
    found.has_chromaticities = Imf::hasChromaticities(header);
    if (found.has_chromaticities) {
        const Imf::Chromaticities &given = Imf::chromaticities(header);
        const Imath::V2f points[] = {given.red, given.green, given.blue, given.white};
        for (int i = 0; i < 8; i++)
            found.chromaticities[i / 2][i % 2] = points[i / 2][i % 2];
    }
    for (auto at = header.channels().begin(); at != header.channels().end(); ++at)
        found.channel_count++;
    return found;
}

struct openexr_channel openexr_channel(const struct openexr *file, int part, int channel)
{
    auto at = file->parts->header(part).channels().begin();
    while (channel--)
        ++at;
    return {at.name(), at.channel().type == Imf::HALF,
            at.channel().xSampling != 1 || at.channel().ySampling != 1};
}

bool openexr_read(struct openexr *file, int part, const char *const channels[4], bool overscan,
                  float *pixels)
{
    return attempt([&] {
        Imf::InputPart input(*file->parts, part);
        const Imath::Box2i display = overscan ? with_overscan(input.header())
                                              : input.header().displayWindow(),
                           data = input.header().dataWindow();
        const int left = std::max(display.min.x, data.min.x),
                  right = std::min(display.max.x, data.max.x);
        const int bottom = std::min(display.max.y, data.max.y);
        const ptrdiff_t stride = 4 * ptrdiff_t{side(data.min.x, data.max.x)},
                        width = side(display.min.x, display.max.x);
        std::vector<float> strip(
            static_cast<size_t>(stride * std::min(strip_rows, side(data.min.y, data.max.y))));
        for (int top = std::max(display.min.y, data.min.y); left <= right && top <= bottom;
             top += strip_rows) {
            const Imath::Box2i rows({data.min.x, top},
                                    {data.max.x, std::min(top + strip_rows - 1, bottom)});
            Imf::FrameBuffer buffer;
            for (size_t c = 0; c < 4; c++) {
                if (channels[c])
                    buffer.insert(channels[c],
                                  Imf::Slice::Make(Imf::FLOAT, &strip[c], rows, 4 * sizeof(float),
                                                   static_cast<size_t>(stride) * sizeof(float)));
            }
            input.setFrameBuffer(buffer);
            input.readPixels(top, rows.max.y);
            for (int y = top; y <= rows.max.y; y++)
                std::copy_n(strip.data() + (y - top) * stride + 4 * ptrdiff_t{left - data.min.x},
                            4 * ptrdiff_t{side(left, right)},
                            pixels + 4 * ((y - display.min.y) * width + (left - display.min.x)));
        }
    });
}

float openexr_from_half(uint16_t bits)
{
    return imath_half_to_float(bits);
}

void openexr_to_halves(unsigned char *to, const float *from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const uint16_t bits = imath_float_to_half(from[i]);
        std::memcpy(to + i * sizeof bits, &bits, sizeof bits);
    }
}
