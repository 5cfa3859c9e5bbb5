// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "symbols/symtab.h"

/* Return: the number by which symtab_string() knows it. The first is 0. */
uint32_t symtab_add_string(struct symtab *symtab, const char *string)
{
	uint32_t offset = symtab->names.size;

	buffer_add(&symtab->names, string, strlen(string) + 1);
	return offset;
}

/* Of aliases, people know the global one with the fewest underscores before it. */
void symtab_add(struct symtab *symtab, struct symbol *symbol, const char *name, bool is_local)
{
	size_t underscores = 0;

	while (underscores < 3 && name[underscores] == '_')
		underscores++;
	symbol->name = symtab_add_string(symtab, name);
	symbol->rank = symbol->open_ended << 15 | is_local << 14 | underscores << 12 |
		       MIN(symtab->names.size - symbol->name - 1, 0xfff);
	buffer_add(&symtab->symbols, symbol, sizeof(*symbol));
}

/* For a table that has no names. */
void symtab_add_range(struct symtab *symtab, uint64_t start, uint64_t size, void *user)
{
	struct symbol symbol = { .start = start, .size = MIN(size, UINT32_MAX), .user = user };

	if (size)
		buffer_add(&symtab->symbols, &symbol, sizeof(symbol));
}

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return compare_u64(a->start, b->start) ?: compare_u64(a->rank, b->rank) ?:
	       compare_u64(a->name, b->name);
}

/* The best of each set of aliases comes first. A kernel with no modules needs no more. */
static void sort_symbols(struct symbol *symbols, size_t nr)
{
	size_t first = 0;

	for (size_t i = 1; i < nr; i++) {
		if (symbols[i].start < symbols[i - 1].start) {
			qsort(symbols, nr, sizeof(*symbols), compare_symbols);
			return;
		}
		if (symbols[i].start != symbols[first].start) {
			first = i;
		} else if (compare_symbols(&symbols[i], &symbols[first]) < 0) {
			struct symbol alias = symbols[first];

			symbols[first] = symbols[i];
			symbols[i] = alias;
		}
	}
}

/* Sorts the table, and drops aliases and the labels that lie inside a function. */
void symtab_finish(struct symtab *symtab)
{
	size_t nr = buffer_count(&symtab->symbols, struct symbol);
	struct symbol *symbols = (void *)symtab->symbols.data, *last = symbols;

	if (!nr)
		return;
	sort_symbols(symbols, nr);
	for (size_t i = 1; i < nr; i++) {
		uint64_t gap = symbols[i].start - last->start;

		if (!gap || (gap < last->size && !last->open_ended && symbols[i].open_ended))
			continue;
		last->size = MIN(last->size, gap);
		*++last = symbols[i];
	}
	symtab->symbols.size = (last + 1 - symbols) * sizeof(*symbols);
}

static int compare_address(const void *key, const void *item)
{
	const struct symbol *symbol = item;
	const uint64_t *address = key;

	return *address < symbol->start ? -1 : *address - symbol->start >= symbol->size;
}

struct symbol *symtab_find(const struct symtab *symtab, uint64_t address)
{
	if (!symtab->symbols.size)
		return NULL;
	return bsearch(&address, symtab->symbols.data,
		       buffer_count(&symtab->symbols, struct symbol), sizeof(struct symbol),
		       compare_address);
}

void symtab_free(struct symtab *symtab)
{
	buffer_free(&symtab->symbols);
	buffer_free(&symtab->names);
}
