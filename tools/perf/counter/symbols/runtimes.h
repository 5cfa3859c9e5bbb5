/* SPDX-License-Identifier: GPL-2.0 */
/* What is known of the runtimes that compile code as they run. */
#ifndef SYMBOLS_RUNTIMES_H
#define SYMBOLS_RUNTIMES_H

#include <stdbool.h>
#include <stdint.h>

#define NR_RUNTIMES	5
#define NR_SETTINGS	2

/* What a runtime's code has on the stack when it makes a call. */
enum jit_frames {
	JIT_FRAMES_UNKNOWN,
	JIT_FRAMES_POINTERS,
	JIT_FRAMES_ONE_WORD,	/* below the return address */
};

struct runtime {
	const char *name;
	const char *files[4];	/* patterns for the names of its program or library */
	enum jit_frames frames;
	const char *flags;	/* that make it name its code */
	bool only_interprets;	/* without those, so it has no code that lacks names */

	/* Variables that have the same effect, if there are any. */
	struct setting {
		const char *variable, *value;
		bool is_list;	/* it can hold the user's flags too */
	} settings[NR_SETTINGS];
};

extern const struct runtime runtimes[NR_RUNTIMES];

/* Return: the runtime that a file of this @name holds, or NULL. */
const struct runtime *runtime_of_file(const char *name);

/* The same as runtime->frames, unless the flags of the live process @pid say more. */
enum jit_frames runtime_frames(const struct runtime *runtime, uint32_t pid);

#endif /* SYMBOLS_RUNTIMES_H */
