/* Lets text be drawn inside the sandbox, where no file can be opened. */
#pragma once

/* Reads fontconfig's settings, and opens every font that it lists. Call it before the process is
 * confined. From then on, a library that opens one of those paths gets a copy of its descriptor. */
void fonts_preload(void);
