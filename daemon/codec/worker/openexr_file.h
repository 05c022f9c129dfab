/* What the C++ that reads OpenEXR files shares with that which writes them. */
#pragma once

#include "codec/worker/openexr.h"

#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfMultiPartInputFile.h>
#include <algorithm>
#include <cstdio>
#include <memory>

struct openexr {
    std::unique_ptr<Imf::IStream> stream;
    std::unique_ptr<Imf::MultiPartInputFile> parts;
};

/* Rows are read and written this many at a time, which is the tallest block of any compression. */
constexpr int strip_rows = 256;

extern char openexr_last_failure[256];

template <typename Work> bool attempt(Work work)
{
    try {
        work();
        return true;
    } catch (const std::exception &exception) {
        snprintf(openexr_last_failure, sizeof openexr_last_failure, "%s", exception.what());
        return false;
    }
}

inline int side(int least, int most)
{
    return static_cast<int>(std::min<int64_t>(int64_t{most} - least + 1, INT32_MAX));
}

inline Imath::Box2i with_overscan(const Imf::Header &header)
{
    Imath::Box2i both = header.displayWindow();
    both.extendBy(header.dataWindow());
    return both;
}
