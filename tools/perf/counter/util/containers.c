// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include <libiberty/hashtab.h>

#include "util/containers.h"
#include "util/util.h"

/*
 * libiberty has nothing for this: a dyn_string ends at a NUL, and an obstack
 * copies all that it holds whenever it has grown by an eighth. Filled to 128 MB
 * with samples, an obstack takes ten times as long, and twice the memory.
 */
void buffer_make_room(struct buffer *buffer, size_t size)
{
	buffer->room = 2 * buffer->size + size + 64;
	buffer->data = xreallocarray(buffer->data, buffer->room, 1);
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

struct pair {
	uint64_t a, b;
	void *value;
};

static hashval_t hash_pair(const void *item)
{
	const struct pair *pair = item;

	return hash_mix(pair->a, pair->b);
}

static int same_pair(const void *left, const void *right)
{
	const struct pair *x = left, *y = right;

	return x->a == y->a && x->b == y->b;
}

void *hash_find(const struct hash *hash, uint64_t a, uint64_t b)
{
	const struct pair key = { a, b, NULL }, *pair;

	pair = hash->table ? htab_find_with_hash(hash->table, &key, hash_pair(&key)) : NULL;
	return pair ? pair->value : NULL;
}

/* @value replaces any that the key had. */
void hash_insert(struct hash *hash, uint64_t a, uint64_t b, void *value)
{
	const struct pair key = { a, b, value };
	void **slot;

	if (!hash->table)
		hash->table = htab_create_alloc(0, hash_pair, same_pair, free, xcalloc, free);
	slot = htab_find_slot(hash->table, &key, INSERT);
	if (!*slot)
		*slot = xcalloc(1, sizeof(key));
	memcpy(*slot, &key, sizeof(key));
}

/* Return: the value of the key. If it had none, that is @size zeros, for free(). */
void *hash_get(struct hash *hash, uint64_t a, uint64_t b, size_t size)
{
	void *value = hash_find(hash, a, b);

	if (!value) {
		value = xcalloc(1, size);
		hash_insert(hash, a, b, value);
	}
	return value;
}

void hash_remove(struct hash *hash, uint64_t a, uint64_t b)
{
	const struct pair key = { a, b, NULL };

	if (hash->table)
		htab_remove_elt(hash->table, &key);
}

static int free_value_of(void **slot, void *arg)
{
	void (**free_value)(void *value) = arg;
	const struct pair *pair = *slot;

	(*free_value)(pair->value);
	return true;
}

/* @free_value may be NULL. */
void hash_free(struct hash *hash, void (*free_value)(void *value))
{
	if (!hash->table)
		return;
	if (free_value)
		htab_traverse_noresize(hash->table, free_value_of, &free_value);
	htab_delete(hash->table);
	hash->table = NULL;
}

const char *strings_intern(struct strings *strings, const char *string)
{
	void **slot;

	if (!strings->table)
		strings->table = htab_create_alloc(0, htab_hash_string, htab_eq_string, free,
						   xcalloc, free);
	slot = htab_find_slot(strings->table, string, INSERT);
	if (!*slot)
		*slot = xstrdup(string);
	return *slot;
}

/* The same for a @string from malloc(), which it frees. */
const char *strings_take(struct strings *strings, char *string)
{
	const char *kept = strings_intern(strings, string);

	free(string);
	return kept;
}

bool strings_have(const struct strings *strings, const char *string)
{
	return strings->table && htab_find(strings->table, string);
}

void strings_free(struct strings *strings)
{
	if (strings->table)
		htab_delete(strings->table);
	strings->table = NULL;
}
