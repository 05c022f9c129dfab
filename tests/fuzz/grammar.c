#include "fuzz/fuzz.h"

#include <blurd.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *effect = strndup((const char *)data, size);
    struct blurd_error error = {0};
    struct blurd_chain *chain = blurd_chain_parse(effect, &error);
    if (!chain && (!*error.message || strchr(error.message, '\n')))
        abort();
    if (chain)
        blurd_chain_set_text(chain, 0, "angle", effect, &error);
    blurd_chain_destroy(chain);
    free(effect);
    return 0;
}
