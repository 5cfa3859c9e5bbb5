// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "symbols/symtab.h"
#include "util/util.h"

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

static void sort_by_byte(struct symbol *to, const struct symbol *from, size_t nr, int shift)
{
	size_t places[UINT8_MAX + 2] = {};

	for (size_t i = 0; i < nr; i++)
		places[(uint8_t)(from[i].start >> shift) + 1]++;
	for (size_t byte = 1; byte <= UINT8_MAX; byte++)
		places[byte] += places[byte - 1];
	for (size_t i = 0; i < nr; i++)
		to[places[(uint8_t)(from[i].start >> shift)]++] = from[i];
}

/* A radix sort, since qsort() took longer than all else in reading a large program. */
static void sort_by_start(struct symbol *symbols, size_t nr)
{
	struct symbol *spare, *from = symbols;
	uint64_t varying = 0;
	bool is_sorted = true;

	for (size_t i = 1; i < nr; i++) {
		varying |= symbols[i].start ^ symbols[0].start;
		is_sorted &= symbols[i - 1].start <= symbols[i].start;
	}
	if (is_sorted)
		return;

	spare = xreallocarray(NULL, nr, sizeof(*spare));
	for (int shift = 0; shift < 64; shift += 8) {
		struct symbol *to = from == symbols ? spare : symbols;

		if ((uint8_t)(varying >> shift)) {
			sort_by_byte(to, from, nr, shift);
			from = to;
		}
	}
	if (from == spare)
		memcpy(symbols, spare, nr * sizeof(*spare));
	free(spare);
}

/* Of each set of aliases, the best comes first. The others may be lost. */
static void choose_aliases(struct symbol *symbols, size_t nr)
{
	struct symbol *first = symbols;

	for (struct symbol *symbol = first + 1; symbol < symbols + nr; symbol++) {
		if (symbol->start != first->start)
			first = symbol;
		else if ((compare_u64(symbol->rank, first->rank) ?:
			  compare_u64(symbol->name, first->name)) < 0)
			*first = *symbol;
	}
}

/* Sorts the table, and drops aliases and the labels that lie inside a function. */
void symtab_finish(struct symtab *symtab)
{
	size_t nr = buffer_count(&symtab->symbols, struct symbol);
	struct symbol *symbols = (void *)symtab->symbols.data, *last = symbols;

	if (!nr)
		return;
	sort_by_start(symbols, nr);
	choose_aliases(symbols, nr);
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
