/* SPDX-License-Identifier: GPL-2.0 */
/* A growing buffer, and two uses of libiberty's hash table. Zeroed, each is empty. */
#ifndef UTIL_CONTAINERS_H
#define UTIL_CONTAINERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct buffer {
	char *data;
	size_t size;
	size_t room;
};

void buffer_make_room(struct buffer *buffer, size_t size);

/* Return: @size more bytes at the end, not initialised. The others may have moved. */
static inline void *buffer_grow(struct buffer *buffer, size_t size)
{
	if (size >= buffer->room - buffer->size)
		buffer_make_room(buffer, size);
	buffer->size += size;
	return buffer->data + buffer->size - size;
}

static inline void buffer_add(struct buffer *buffer, const void *data, size_t size)
{
	if (size)
		memcpy(buffer_grow(buffer, size), data, size);
}

void buffer_add_zeros(struct buffer *buffer, size_t size);
void buffer_free(struct buffer *buffer);

/* How many items of @type @buffer holds, when it is used as an array. */
#define buffer_count(buffer, type)	((buffer)->size / sizeof(type))

/* Maps a pair of words to a pointer. */
struct hash {
	struct htab *table;
};

static inline uint64_t hash_mix(uint64_t a, uint64_t b)
{
	uint64_t x = (a * 0x9e3779b97f4a7c15ULL ^ b) * 0xd6e8feb86659fd93ULL;

	return x ^ x >> 32;
}

void *hash_find(const struct hash *hash, uint64_t a, uint64_t b);
void *hash_get(struct hash *hash, uint64_t a, uint64_t b, size_t size);
void hash_insert(struct hash *hash, uint64_t a, uint64_t b, void *value);
void hash_remove(struct hash *hash, uint64_t a, uint64_t b);
void hash_free(struct hash *hash, void (*free_value)(void *value));

/* Keeps one copy of each string, so that equal strings are equal pointers. */
struct strings {
	struct htab *table;
};

const char *strings_intern(struct strings *strings, const char *string);
const char *strings_take(struct strings *strings, char *string);
bool strings_have(const struct strings *strings, const char *string);
void strings_free(struct strings *strings);

/* For qsort(): the sign of @a - @b. */
static inline int compare_u64(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

#endif /* UTIL_CONTAINERS_H */
