/* Two changes of colour that desktops are known by: Hyprland's vibrancy, and the luminosity blend
 * of Windows' acrylic. Both work on straight colour. */

/* These are Hyprland's constants. The cosine and sine are of 0.93 radians, and weigh saturation
 * against brightness. */
#define VIBRANCY_COSINE 0.597834F
#define VIBRANCY_SINE 0.80162F
#define VIBRANCY_THRESHOLD 0.11F
#define VIBRANCY_TRANSITION 0.66F
#define VIBRANCY_KNEE 0.8F
/* Hyprland gives a nearly grey colour the whole boost, in whatever hue its rounding has. Here the
 * boost fades in over this much chroma, which is four 8-bit levels. */
#define VIBRANCY_MIN_CHROMA 0.0157F

/* The weights of perceived brightness in the HSP model, and of luminosity in W3C's blend modes. */
#define HSP_WEIGHTS vec4(0.299F, 0.587F, 0.114F, 0)
#define LUMINOSITY_WEIGHTS vec4(0.3F, 0.59F, 0.11F, 0)

FUNCTION float lowest_channel(vec4 colour)
{
    return min(min(colour[0], colour[1]), colour[2]);
}

FUNCTION float highest_channel(vec4 colour)
{
    return max(max(colour[0], colour[1]), colour[2]);
}

/* Raises the saturation of HSL, most of all in colours that are bright and saturated already. */
FUNCTION vec4 with_vibrancy(vec4 colour, float vibrancy, float darkness)
{
    float low = lowest_channel(colour), high = highest_channel(colour), chroma = high - low;
    float saturation = chroma / max(1.0F - fabsf(low + high - 1.0F), 1e-6F);
    /* The brightness goes through two quarter circles that meet at the knee. */
    float plain = sqrtf(dot4(colour * colour, HSP_WEIGHTS)),
          knee = VIBRANCY_KNEE * (1.0F - darkness);
    float rest = 1.0F - knee,
          brightness = plain <= knee
                           ? knee - sqrtf(max(knee * knee - plain * plain, 0.0F))
                           : knee + sqrtf(max(rest * rest - (1.0F - plain) * (1.0F - plain), 0.0F));
    float nearness =
        1.0F - square(1.0F - vec2(saturation * VIBRANCY_COSINE, brightness * VIBRANCY_SINE));
    float rise =
        clampf((nearness - VIBRANCY_THRESHOLD * (1.0F - darkness)) / VIBRANCY_TRANSITION + 0.5F,
               0.0F, 1.0F);
    float boost =
        vibrancy * rise * rise * (3.0F - 2.0F * rise) * min(chroma / VIBRANCY_MIN_CHROMA, 1.0F);
    float gain = clampf(1.0F - saturation, 0.0F, boost) / max(saturation, 1e-6F);
    return colour + gain * (colour - (low + high) / 2.0F);
}

/* W3C's SetLum: the same hue and saturation at another luminosity, as far as they fit. */
FUNCTION vec4 with_luminosity(vec4 colour, float luminosity)
{
    vec4 chroma = colour - dot4(colour, LUMINOSITY_WEIGHTS);
    float fit = min(luminosity / max(-lowest_channel(chroma), 1e-6F),
                    (1.0F - luminosity) / max(highest_channel(chroma), 1e-6F));
    return luminosity + min(fit, 1.0F) * chroma;
}

/* Applies both changes to a premultiplied pixel. `how` is the vibrancy, its darkness, the share of
 * the luminosity blend, and that blend's luminosity. */
FUNCTION vec4 toned(vec4 pixel, vec4 how)
{
    vec4 colour = pixel / max(pixel[3], 1e-6F);
    /* Light that is brighter than white is treated as the brightest colour of its hue. */
    float scale = max(highest_channel(colour), 1.0F);
    colour = scale * with_vibrancy(colour / scale, how[0], how[1]);
    colour += how[2] * (with_luminosity(colour, how[3]) - colour);
    return vec4(colour[0], colour[1], colour[2], 1) * pixel[3];
}
