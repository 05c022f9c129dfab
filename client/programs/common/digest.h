/* SHA-256 digests of files, and as hexadecimal text. Nettle 4 changed how a digest is taken, and
 * only this file knows of that. */
#pragma once

#include <nettle/base16.h>
#include <nettle/hmac.h>
#include <nettle/sha2.h>
#include <nettle/version.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#if NETTLE_VERSION_MAJOR >= 4
#define TAKE_DIGEST(function, context, bytes) function(context, bytes)
#else
#define TAKE_DIGEST(function, context, bytes) function(context, SHA256_DIGEST_SIZE, bytes)
#endif

/* Adds a file's inode, size and times. A copy can keep the size and the modification time of the
 * file that it replaces, but not its change time. */
static inline void digest_add_file_status(struct sha256_ctx *hash, const struct stat *status)
{
    const int64_t facts[] = {(int64_t)status->st_ino, status->st_size,
                             status->st_mtim.tv_sec,  status->st_mtim.tv_nsec,
                             status->st_ctim.tv_sec,  status->st_ctim.tv_nsec};
    sha256_update(hash, sizeof facts, (const uint8_t *)facts);
}

/* Adds as much of the file as can be read. */
static inline void digest_add_contents(struct sha256_ctx *hash, int fd)
{
    uint8_t block[65536];
    ssize_t count;
    for (off_t at = 0; (count = pread(fd, block, sizeof block, at)) > 0; at += count)
        sha256_update(hash, (size_t)count, block);
}

/* Adds a text with its NUL, so that two texts cannot run together. NULL counts as empty. */
static inline void digest_add_text(struct sha256_ctx *hash, const char *text)
{
    text = text ? text : "";
    sha256_update(hash, strlen(text) + 1, (const uint8_t *)text);
}

/* Writes the first `digits` digits, an even number up to 64, with no NUL after them. */
static inline void digest_in_hex(struct sha256_ctx *hash, char *text, size_t digits)
{
    uint8_t bytes[SHA256_DIGEST_SIZE];
    TAKE_DIGEST(sha256_digest, hash, bytes);
    base16_encode_update(text, digits / 2, bytes);
}

/* Writes all 64 digits, with no NUL after them. */
static inline void hmac_in_hex(struct hmac_sha256_ctx *hmac, char *text)
{
    uint8_t bytes[SHA256_DIGEST_SIZE];
    TAKE_DIGEST(hmac_sha256_digest, hmac, bytes);
    base16_encode_update(text, sizeof bytes, bytes);
}
