/* For the tests that watch a compositor's screen. */
#pragma once

#include "support/executors.h"

/* It destroys the screenshot. */
static inline struct difference screenshot_against(struct picture screenshot,
                                                   struct picture expected)
{
    struct difference difference = picture_difference(screenshot, expected);
    picture_destroy(screenshot);
    return difference;
}
