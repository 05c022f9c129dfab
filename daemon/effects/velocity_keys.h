/* The keys of the velocity effect, their choices, and the defaults that each engine gives them. */
#pragma once

#include "effects/effect.h"

enum {
    KEY_MAP,
    KEY_DEPTH,
    KEY_PREVIOUS,
    KEY_PREVIOUS_MAP,
    KEY_NEXT,
    KEY_NEXT_MAP,
    SHUTTER,
    PHASE,
    AT,
    SCALE,
    SCALE_Y,
    UNITS,
    NEARER,
    METHOD,
    ENGINE,
    SKY,
    LOOKAHEAD,
    QUALITY,
    SHOW,
    REST,
    KEY_PREVIOUS_PAIR,
    KEY_NEXT_PAIR,
    KEY_OUTER_PAIR,
    OVERLAYS,
    VELOCITY_KEYS
};
enum {
    UNITS_PIXELS,
    UNITS_UV
};
enum {
    NEARER_LESS,
    NEARER_MORE
};
enum {
    EXPOSES,
    SMEARS
};

enum {
    ENGINE_NONE,
    ENGINE_BLENDER,
    ENGINE_UNITY,
    ENGINE_GODOT,
    ENGINE_THREE,
    ENGINE_UNREAL
};
enum {
    SKY_STILL,
    SKY_FOLLOW
};
enum {
    LOOKAHEAD_NO,
    LOOKAHEAD_YES,
    LOOKAHEAD_END
};

enum {
    QUALITY_FAST,
    QUALITY_NORMAL,
    QUALITY_BEST
};

enum {
    SHOW_PICTURE,
    SHOW_VECTORS,
    SHOW_WHEEL,
    SHOW_PAIR
};

enum {
    OVERLAYS_FIND,
    OVERLAYS_NONE
};

extern const struct parameter velocity_parameters[VELOCITY_KEYS];

#define CONVENTIONS 18
extern const struct choice_default velocity_conventions[CONVENTIONS];
