/* A displacement on the CPU, which is built for each instruction set. */
#pragma once

#include "cpu/tile/tile.h"

bool render_displace_portable(struct tiler *tiler, const struct pass *pass, const struct view *to);
bool render_displace_avx2(struct tiler *tiler, const struct pass *pass, const struct view *to);
bool render_displace_avx512(struct tiler *tiler, const struct pass *pass, const struct view *to);
