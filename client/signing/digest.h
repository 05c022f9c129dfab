/* SHA-256 digests as hexadecimal text. Nettle 4 changed how a digest is taken, and only this file
 * knows of that. */
#pragma once

#include <nettle/base16.h>
#include <nettle/hmac.h>
#include <nettle/sha2.h>
#include <nettle/version.h>

#if NETTLE_VERSION_MAJOR >= 4
#define TAKE_DIGEST(function, context, bytes) function(context, bytes)
#else
#define TAKE_DIGEST(function, context, bytes) function(context, SHA256_DIGEST_SIZE, bytes)
#endif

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
