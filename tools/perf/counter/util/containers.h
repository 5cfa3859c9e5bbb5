/* SPDX-License-Identifier: GPL-2.0 */
/* A growing buffer, a hash table and a set of strings. Zeroed, each is empty. */
#ifndef PROFILE_CONTAINERS_H
#define PROFILE_CONTAINERS_H

#include <stddef.h>
#include <stdint.h>

struct buffer {
	char *data;
	size_t size;
	size_t room;
};

void *buffer_grow(struct buffer *buffer, size_t size);
void buffer_add(struct buffer *buffer, const void *data, size_t size);
void buffer_add_zeros(struct buffer *buffer, size_t size);
void buffer_free(struct buffer *buffer);

/* How many items of @type @buffer holds, when it is used as an array. */
#define buffer_count(buffer, type)	((buffer)->size / sizeof(type))

/* Maps a pair of words to a pointer. Nothing is ever removed. */
struct hash {
	struct hash_slot *slots;
	size_t nr_slots;
	size_t nr_used;
};

static inline uint64_t hash_mix(uint64_t a, uint64_t b)
{
	uint64_t x = (a * 0x9e3779b97f4a7c15ULL ^ b) * 0xd6e8feb86659fd93ULL;

	return x ^ x >> 32;
}

void *hash_find(const struct hash *hash, uint64_t a, uint64_t b);
void hash_insert(struct hash *hash, uint64_t a, uint64_t b, void *value);
void *hash_next(const struct hash *hash, size_t *slot);
void hash_free(struct hash *hash, void (*free_value)(void *value));

/* Keeps one copy of each string, so that equal strings are equal pointers. */
struct strings {
	void *root;
};

const char *strings_intern(struct strings *strings, const char *string);
void strings_free(struct strings *strings);

/* For qsort(): the sign of @a - @b. */
static inline int compare_u64(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

#endif /* PROFILE_CONTAINERS_H */
