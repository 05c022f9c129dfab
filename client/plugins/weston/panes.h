/* Which of Weston's surfaces get an effect behind them, and where. */
#pragma once

#include "weston/settings.h"

#include <libweston/libweston.h>

struct placement {
    const struct blurd_chain *chain; /* NULL if the view gets none */
    double left, top, right, bottom; /* in global coordinates */
};

/* Places the pane, the effect behind a main surface's view. A window's shadow lies outside it. */
struct placement place_pane(const struct settings *settings, struct weston_view *view);
