/* Linked into a sanitized blurd-video. x265 never frees one copy of each encoder's parameters,
 * under the ffmpeg program too. An encoder that blurd left open would still show, as libavcodec's
 * leak. */
// NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer looks for this name
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void);

const char *__lsan_default_suppressions(void)
{
    return "leak:libx265.so\n";
}
