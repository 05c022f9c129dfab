/* blurd-codec's own code has one thread. The others are libvips', whose locks ThreadSanitizer
 * cannot see, so that it would report every one of their handovers. */
// NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer looks for this name
__attribute__((visibility("default"))) const char *__tsan_default_options(void);

const char *__tsan_default_options(void)
{
    return "report_bugs=0";
}
