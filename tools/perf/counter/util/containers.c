// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "util/containers.h"
#include "util/util.h"

/* Return: @size more bytes at the end, not initialised. The others may have moved. */
void *buffer_grow(struct buffer *buffer, size_t size)
{
	if (!buffer->data || size > buffer->room - buffer->size) {
		buffer->room = 2 * buffer->size + size + 64;
		buffer->data = xreallocarray(buffer->data, buffer->room, 1);
	}
	buffer->size += size;
	return buffer->data + buffer->size - size;
}

void buffer_add(struct buffer *buffer, const void *data, size_t size)
{
	if (size)
		memcpy(buffer_grow(buffer, size), data, size);
}

void buffer_add_zeros(struct buffer *buffer, size_t size)
{
	memset(buffer_grow(buffer, size), 0, size);
}

void buffer_free(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){};
}

struct hash_slot {
	uint64_t a, b;
	void *value;		/* NULL in a free slot */
};

static struct hash_slot *find_slot(const struct hash *hash, uint64_t a, uint64_t b)
{
	for (size_t i = hash_mix(a, b);; i++) {
		struct hash_slot *slot = &hash->slots[i & (hash->nr_slots - 1)];

		if (!slot->value || (slot->a == a && slot->b == b))
			return slot;
	}
}

static void hash_grow(struct hash *hash)
{
	struct hash old = *hash;

	hash->nr_slots = old.nr_slots ? 2 * old.nr_slots : 16;
	hash->slots = xcalloc(hash->nr_slots, sizeof(*hash->slots));
	for (size_t i = 0; i < old.nr_slots; i++) {
		if (old.slots[i].value)
			*find_slot(hash, old.slots[i].a, old.slots[i].b) = old.slots[i];
	}
	free(old.slots);
}

void *hash_find(const struct hash *hash, uint64_t a, uint64_t b)
{
	return hash->nr_slots ? find_slot(hash, a, b)->value : NULL;
}

/* @value is not NULL. It replaces any that the key had. */
void hash_insert(struct hash *hash, uint64_t a, uint64_t b, void *value)
{
	struct hash_slot *slot;

	if (hash->nr_used >= hash->nr_slots / 4 * 3)
		hash_grow(hash);
	slot = find_slot(hash, a, b);
	hash->nr_used += !slot->value;
	*slot = (struct hash_slot){ a, b, value };
}

/* Return: each value in turn, if *@slot starts at 0, and then NULL. */
void *hash_next(const struct hash *hash, size_t *slot)
{
	void *value = NULL;

	while (!value && *slot < hash->nr_slots)
		value = hash->slots[(*slot)++].value;
	return value;
}

void hash_free(struct hash *hash, void (*free_value)(void *value))
{
	void *value;

	for (size_t slot = 0; free_value && (value = hash_next(hash, &slot));)
		free_value(value);
	free(hash->slots);
	*hash = (struct hash){};
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(a, b);
}

const char *strings_intern(struct strings *strings, const char *string)
{
	char **found = tfind(string, &strings->root, compare_strings);

	if (!found)
		found = tsearch(xstrdup(string), &strings->root, compare_strings);
	if (!found)
		die("out of memory");
	return *found;
}

void strings_free(struct strings *strings)
{
	tdestroy(strings->root, free);
	strings->root = NULL;
}
