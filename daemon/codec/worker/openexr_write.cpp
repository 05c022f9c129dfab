/* Writes OpenEXR files, with the attributes and passes that are kept from an original. */
#include "codec/worker/openexr_file.h"

#include <ImfChannelList.h>
#include <ImfDeepScanLineInputPart.h>
#include <ImfDeepScanLineOutputPart.h>
#include <ImfDeepTiledInputPart.h>
#include <ImfDeepTiledOutputPart.h>
#include <ImfFrameBuffer.h>
#include <ImfInputPart.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfTiledInputPart.h>
#include <ImfTiledOutputPart.h>
#include <cerrno>
#include <cstring>
#include <map>
#include <set>
#include <system_error>
#include <unistd.h>
#include <vector>

namespace
{

class descriptor_stream : public Imf::OStream
{
    int fd;

  public:
    explicit descriptor_stream(int descriptor) : OStream("file"), fd(descriptor)
    {
    }

    void write(const char *from, int count) override
    {
        if (::write(fd, from, static_cast<size_t>(count)) != count)
            throw std::system_error(errno, std::generic_category());
    }
    uint64_t tellp() override
    {
        return static_cast<uint64_t>(lseek(fd, 0, SEEK_CUR));
    }
    void seekp(uint64_t position) override
    {
        lseek(fd, static_cast<off_t>(position), SEEK_SET);
    }
};

bool is_kept(const std::string &name, const openexr_writing &job)
{
    static const std::set<std::string> of_storage = {
        "channels",      "compression",         "dataWindow",
        "displayWindow", "lineOrder",           "tiles",
        "type",          "chunkCount",          "version",
        "oiio:SHA-1",    "dwaCompressionLevel", "maxSamplesPerPixel"};
    static const std::set<std::string> of_passes = {"name", "multiView", "view",
                                                    "BlenderMultiChannel"};
    static const std::set<std::string> of_showing = {"chromaticities", "colorInteropID",
                                                     "pixelAspectRatio"};
    if (of_passes.count(name) || name.rfind("cryptomatte/", 0) == 0)
        return job.keeps_passes;
    return !of_storage.count(name) && (job.keeps_attributes || of_showing.count(name));
}

/* The position of a channel among those of the pixels, or 4. */
std::ptrdiff_t channel_position(const char *channel, const openexr_writing &job)
{
    return std::find_if(job.channels, job.channels + 4,
                        [&](const char *name) { return name && std::strcmp(name, channel) == 0; }) -
           job.channels;
}

bool has_other_channels(const Imf::Header &header, const openexr_writing &job)
{
    for (auto at = header.channels().begin(); at != header.channels().end(); ++at) {
        if (channel_position(at.name(), job) == 4)
            return true;
    }
    return false;
}

Imf::Header make_header(const openexr_writing &job)
{
    const std::map<std::string, Imf::Compression> compressions = {
        {"none", Imf::NO_COMPRESSION},   {"rle", Imf::RLE_COMPRESSION},
        {"zips", Imf::ZIPS_COMPRESSION}, {"zip", Imf::ZIP_COMPRESSION},
        {"piz", Imf::PIZ_COMPRESSION},   {"pxr24", Imf::PXR24_COMPRESSION},
        {"b44", Imf::B44_COMPRESSION},   {"b44a", Imf::B44A_COMPRESSION},
        {"dwaa", Imf::DWAA_COMPRESSION}, {"dwab", Imf::DWAB_COMPRESSION}};
    Imf::Header header(job.width, job.height);
    header.compression() = compressions.at(job.compression);
    header.setType(Imf::SCANLINEIMAGE);
    /* A file's own attributes are in its first part. */
    for (int part : {0, job.part}) {
        if (!job.original)
            break;
        const Imf::Header &old = job.original->parts->header(part);
        for (auto at = old.begin(); at != old.end(); ++at) {
            const std::string name = at.name();
            if (is_kept(name, job) &&
                (part == job.part || (!job.keeps_passes && name != "colorInteropID")))
                header.insert(name, at.attribute());
        }
        const Imath::Box2i window = job.has_overscan ? with_overscan(old) : old.displayWindow();
        /* The picture has had a quarter turn. */
        if (part == job.part && job.width != job.height &&
            window.size() == Imath::V2i(job.height - 1, job.width - 1))
            header.pixelAspectRatio() = 1 / old.pixelAspectRatio();
        if (part != job.part || window.size() != header.dataWindow().size())
            continue;
        header.dataWindow() = window;
        header.displayWindow() = old.displayWindow();
        if (job.keeps_passes)
            header.channels() = old.channels();
        if (job.keeps_passes && header.compression() >= Imf::PXR24_COMPRESSION &&
            header.compression() != old.compression() && has_other_channels(old, job))
            throw std::invalid_argument("that compression would change the passes that are kept; "
                                        "zip and piz lose nothing");
    }
    for (const char *name : job.channels) {
        if (name)
            header.channels().insert(name, Imf::Channel(job.half ? Imf::HALF : Imf::FLOAT));
    }
    return header;
}

/* Some rows of one channel. Every sample has four bytes, whatever its type. */
struct strip {
    std::vector<uint32_t> samples;
    Imf::PixelType type;
};

void fill_strip(strip &to, size_t start, const float *from, size_t width, size_t rows,
                size_t stride)
{
    for (size_t y = 0; y < rows; y++) {
        for (size_t x = 0; x < width; x++, from += 4) {
            uint32_t &sample = to.samples[start + y * stride + x];
            if (to.type == Imf::HALF)
                sample = imath_float_to_half(std::clamp(*from, -65504.0F, 65504.0F));
            else
                std::memcpy(&sample, from, sizeof sample);
        }
    }
}

/* Writes the part that holds the result, with any other channels that its header has from the
 * original. */
void write_pixels(Imf::OutputPart output, const openexr_writing &job)
{
    const Imf::Header &header = output.header();
    const Imath::Box2i window = header.dataWindow(),
                       old = job.keeps_passes ? job.original->parts->header(job.part).dataWindow()
                                              : window;
    const int left = std::min(window.min.x, old.min.x), right = std::max(window.max.x, old.max.x);
    const auto stride = static_cast<size_t>(side(left, right)),
               width = static_cast<size_t>(job.width);
    std::map<std::string, strip> strips;
    for (int top = window.min.y; top <= window.max.y; top += strip_rows) {
        const Imath::Box2i rows({left, top}, {right, std::min(top + strip_rows - 1, window.max.y)});
        const auto count = static_cast<size_t>(side(top, rows.max.y));
        Imf::FrameBuffer all, others;
        for (auto at = header.channels().begin(); at != header.channels().end(); ++at) {
            strip &own = strips[at.name()];
            own.type = at.channel().type;
            own.samples.assign(stride * count, 0);
            const Imf::Slice slice = Imf::Slice::Make(own.type, own.samples.data(), rows,
                                                      sizeof(uint32_t), stride * sizeof(uint32_t));
            all.insert(at.name(), slice);
            const std::ptrdiff_t position = channel_position(at.name(), job);
            if (position == 4) {
                others.insert(at.name(), slice);
                continue;
            }
            fill_strip(own, static_cast<size_t>(window.min.x - left),
                       job.pixels + 4 * width * static_cast<size_t>(top - window.min.y) + position,
                       width, count, stride);
        }
        if (others.begin() != others.end() && old.min.y <= rows.max.y && old.max.y >= top) {
            Imf::InputPart input(*job.original->parts, job.part);
            input.setFrameBuffer(others);
            input.readPixels(std::max(top, old.min.y), std::min(rows.max.y, old.max.y));
        }
        output.setFrameBuffer(all);
        output.writePixels(static_cast<int>(count));
    }
}

template <typename Input, typename Output>
void copy_as(Imf::MultiPartInputFile &from, Imf::MultiPartOutputFile &to, int part)
{
    Input input(from, part);
    Output(to, part).copyPixels(input);
}

void copy_part(Imf::MultiPartInputFile &from, Imf::MultiPartOutputFile &to, int part)
{
    const std::string &type = from.header(part).type();
    if (type == Imf::TILEDIMAGE)
        copy_as<Imf::TiledInputPart, Imf::TiledOutputPart>(from, to, part);
    else if (type == Imf::DEEPSCANLINE)
        copy_as<Imf::DeepScanLineInputPart, Imf::DeepScanLineOutputPart>(from, to, part);
    else if (type == Imf::DEEPTILE)
        copy_as<Imf::DeepTiledInputPart, Imf::DeepTiledOutputPart>(from, to, part);
    else
        copy_as<Imf::InputPart, Imf::OutputPart>(from, to, part);
}

} // namespace

bool openexr_write(int fd, const struct openexr_writing *job)
{
    return attempt([&] {
        const int count = job->keeps_passes ? job->original->parts->parts() : 1,
                  own = job->keeps_passes ? job->part : 0;
        std::vector<Imf::Header> headers;
        for (int part = 0; part < count; part++) {
            headers.push_back(part == own ? make_header(*job) : job->original->parts->header(part));
            /* A preview would show the picture as it was before a redaction. */
            for (const char *name : {"preview", "latitude", "longitude", "altitude"})
                headers.back().erase(name);
        }
        descriptor_stream stream(fd);
        Imf::MultiPartOutputFile file(stream, headers.data(), count, true, 0);
        for (int part = 0; part < count; part++) {
            if (part == own)
                write_pixels(Imf::OutputPart(file, part), *job);
            else
                copy_part(*job->original->parts, file, part);
        }
    });
}
