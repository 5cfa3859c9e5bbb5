/* SPDX-License-Identifier: GPL-2.0 */
/* The names in a recording. Documentation/perf_counter/profiling.rst has the rules. */
#ifndef SYMBOLS_KEPT_FORMAT_H
#define SYMBOLS_KEPT_FORMAT_H

#include "perf_data/format.h"

/* The section is a row of entries. Each is a header and a body, filled up to 8 bytes. */
struct kept_header {
	uint32_t type;
	uint32_t size;		/* of the body, as it is filled up */
};

/* Strings are numbered from 1 in their order, with 0 for none, and so are functions. */
enum kept_type {
	KEPT_STRING	= 1,	/* ends in NUL */
	KEPT_OBJECT	= 2,
	KEPT_FUNCTION	= 3,	/* of the last object */
	KEPT_PLACE	= 4,	/* likewise */
	KEPT_PROCESS	= 5,
	KEPT_JIT_CODE	= 6,	/* of the last process */
	KEPT_JIT_EVENT	= 7,	/* likewise, in order of time */
	KEPT_JIT_DAMAGE	= 8,	/* likewise: the number of a string, in 32 bits */
};

struct kept_object {
	struct build_id build_id;
	uint64_t inode;		/* as in struct file_identity */
	uint32_t path;
	uint32_t in_detail;	/* 1 if its places have inlined functions and lines */
	uint32_t damage;	/* a string */
	uint32_t reserved;
};

/* With no name and no start, it is the rest of its object. */
struct kept_function {
	uint64_t start;
	uint32_t name;
	uint32_t file;
	uint32_t line;
	uint32_t inlined;
};

struct kept_place {
	uint64_t offset;
	struct kept_site {
		uint32_t function;
		uint32_t source;
	} sites[];		/* outermost first */
};

struct kept_process {
	uint32_t pid;
	uint32_t inner_pid;
	uint64_t bad_lines;
};

struct kept_jit_code {
	uint64_t start, end;
	uint32_t name;
	uint32_t reserved;
};

struct kept_jit_event {
	struct kept_jit_code code;
	uint64_t time;		/* from which the code is there */
};

#endif /* SYMBOLS_KEPT_FORMAT_H */
