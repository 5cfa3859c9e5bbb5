// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "record/command.h"
#include "symbols/go_module.h"
#include "symbols/locate.h"
#include "symbols/runtimes.h"
#include "symbols/sections.h"
#include "util/util.h"

/* Where execvp() looks if there is no PATH. */
#define DEFAULT_PATH	"/bin:/usr/bin"

/* Return: a descriptor of what execvp() would run, or -1. */
static int open_program(const char *name)
{
	char *list = xstrdup(strchr(name, '/') ? "" : getenv("PATH") ?: DEFAULT_PATH), *rest = list;
	int fd = -1;

	while (fd < 0 && rest) {
		const char *directory = strsep(&rest, ":");
		char *path = xasprintf("%s%s%s", directory, *directory ? "/" : "", name);

		if (!access(path, X_OK))
			fd = open_regular(AT_FDCWD, path);
		free(path);
	}
	free(list);
	return fd;
}

/*
 * Go's stacks grow without bound, and the kernel cuts none if their threads may wait. It finds
 * them by frame pointers, which C code need not keep. Only such code has an .eh_frame.
 */
static void suit_go(struct sampling_options *options, const char *name)
{
	int fd = open_program(name);
	Elf *elf;

	if (fd < 0)
		return;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	options->should_wait = is_go_program(elf);
	options->should_pause = options->should_wait && section_size(elf, ".eh_frame");
	elf_end(elf);
	close(fd);
}

/* What the user has set stays, and comes last so as to win. */
static void apply(const struct setting *setting, const char *runtime)
{
	const char *old = getenv(setting->variable) ?: "";
	char *value;

	if (*old && !setting->is_list) {
		note("--jit leaves %s=%s for %s", setting->variable, old, runtime);
		return;
	}
	value = xasprintf("%s%s%s", setting->value, *old ? " " : "", old);
	if (setenv(setting->variable, value, 1))
		die("cannot set %s: %m", setting->variable);
	note("--jit sets %s='%s' for %s", setting->variable, value, runtime);
	free(value);
}

/* For all of them, since the command may be a script that starts any. */
static void ask_for_names(void)
{
	for (size_t i = 0; i < NR_RUNTIMES; i++) {
		for (size_t j = 0; j < NR_SETTINGS && runtimes[i].settings[j].variable; j++)
			apply(&runtimes[i].settings[j], runtimes[i].name);
	}
}

void suit_command(struct sampling_options *options, char *const *command)
{
	if (options->jit && !*command)
		die("--jit sets flags for a command, so it needs one");
	if (options->jit)
		ask_for_names();

	if (options->call_graph == CALL_GRAPH_DWARF && !options->no_pause && *command &&
	    target_is_command(&options->target))
		suit_go(options, *command);
}
