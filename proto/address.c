/* Finds the daemon's socket, and programs that are installed side by side. */
#include "proto/address.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

const char *address_named(const char *given)
{
    const char *variable = secure_getenv("BLURD_SOCKET");
    if (given)
        return given;
    return variable && *variable ? variable : NULL;
}

const char *address_default(char storage[PATH_MAX])
{
    const char *folder = secure_getenv("XDG_RUNTIME_DIR");
    if (!folder || !*folder)
        return SYSTEM_SOCKET;
    snprintf(storage, PATH_MAX, "%s/blurd.sock", folder);
    return storage;
}

bool address_set(struct sockaddr_un *address, const char *path)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    size_t length = strlen(path);
    if (length == 0 || length >= sizeof address->sun_path)
        return false;
    memcpy(address->sun_path, path, length + 1);
    return true;
}

bool address_of_sibling(char path[PATH_MAX], const char *name)
{
    ssize_t length = readlink("/proc/self/exe", path, PATH_MAX);
    char *slash = length > 0 ? memrchr(path, '/', (size_t)length) : NULL;
    if (!slash)
        return false;
    int room = PATH_MAX - (int)(slash - path);
    return snprintf(slash, (size_t)room, "/%s", name) < room;
}
