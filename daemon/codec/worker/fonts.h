/* Lets text be drawn inside the sandbox, where no file can be opened. */
#pragma once

/* Before the process is confined: reads fontconfig's settings, and opens every font that it lists.
 * From then on, a library that opens one of those paths gets a copy of its descriptor. */
void fonts_preload(void);
