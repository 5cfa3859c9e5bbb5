/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The address spaces that have run in user mode, and the memory that they hold. Both are
 * read from the page tables, so that the guest's kernel need not help.
 */
#ifndef TIMING_SPACES_H
#define TIMING_SPACES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct timing_space {
	uint32_t id;		/* from 1, in the order in which they were first seen */
	uint64_t root;		/* the physical address of its top table */
	uint64_t cpus;		/* a bit for each that has run it */
	uint64_t synced_files;	/* a bit for each low descriptor whose writes wait for the disk */

	/*
	 * An entry of the top table, and the table that it leads to. The kernel clears the
	 * entry before it frees the top table, which it may then give to another process.
	 */
	uint64_t anchor, anchored;
};

struct timing_spaces {
	/* The caller sets these two. With no levels, there is no paging. */
	void (*read_memory)(uint64_t address, void *bytes, size_t size);
	int levels;		/* 4 for x86-64, or 2 for i386 */

	struct timing_space *list;
	size_t count;
	uint32_t last_id;

	uint64_t pages;		/* at the last look, plus all that may have been added since */
	uint64_t peak_pages;
};

/* @stack is an address that it has mapped. The result is valid until the next call. */
struct timing_space *timing_find_space(struct timing_spaces *spaces, uint64_t root, uint64_t stack);

/* Call this before the kernel makes a space, which might look like one that has ended. */
void timing_forget_ended_spaces(struct timing_spaces *spaces);

/* How many pages have been written to, in the space that has this @root */
uint64_t timing_count_pages(const struct timing_spaces *spaces, uint64_t root);

/* Call this before memory is freed. A page that several spaces have counts once. */
void timing_update_peak(struct timing_spaces *spaces);

#endif
