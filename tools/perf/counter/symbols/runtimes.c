// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/runtimes.h"
#include "util/util.h"

#define JAVA_POINTERS	"PreserveFramePointer"
#define JAVA_FLAGS	"-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:+" JAVA_POINTERS
#define NODE_FLAGS	"--perf-basic-prof --interpreted-frames-native-stack"

enum { JAVA };

const struct runtime runtimes[NR_RUNTIMES] = {
	[JAVA] = {
		.name = "Java",
		.files = { "libjvm.so" },
		.flags = JAVA_FLAGS,
		/* Releases before 17 would refuse to start. */
		.settings = {
			{ "JAVA_TOOL_OPTIONS", "-XX:+IgnoreUnrecognizedVMOptions " JAVA_FLAGS,
			  true },
		},
	}, {
		.name = "Node",
		.files = { "node", "nodejs", "libnode.so*" },
		.frames = JIT_FRAMES_POINTERS,
		.flags = NODE_FLAGS,
		.settings = { { "NODE_OPTIONS", NODE_FLAGS, true } },
	}, {
		.name = "Python",
		.files = { "python3.1[2-9]*", "libpython3.1[2-9]*", "python3.[2-9][0-9]*",
			   "libpython3.[2-9][0-9]*" },
		.frames = JIT_FRAMES_ONE_WORD,
		.flags = "-X perf",
		.only_interprets = true,
		.settings = { { "PYTHONPERFSUPPORT", "1", false } },
	}, {
		.name = ".NET",
		.files = { "libcoreclr.so" },
		.frames = JIT_FRAMES_POINTERS,
		/* Without the second, .NET 10 gives up its dump at the first block of stubs. */
		.flags = "DOTNET_PerfMapEnabled=1 DOTNET_PerfMapStubGranularity=2",
		.settings = {
			{ "DOTNET_PerfMapEnabled", "1", false },
			{ "DOTNET_PerfMapStubGranularity", "2", false },
		},
	}, {
		.name = "wasmtime",
		.files = { "wasmtime" },
		.frames = JIT_FRAMES_POINTERS,
		.flags = "--profile=jitdump",
	},
};

const struct runtime *runtime_of_file(const char *name)
{
	const struct runtime *runtime;

	for (runtime = runtimes; runtime < runtimes + NR_RUNTIMES; runtime++) {
		for (size_t i = 0; i < ARRAY_SIZE(runtime->files) && runtime->files[i]; i++) {
			if (!fnmatch(runtime->files[i], name, 0))
				return runtime;
		}
	}
	return NULL;
}

/* Updates *@is_on by each mention of the flag in the strings of /proc/@pid/@name. */
static void find_java_flag(uint32_t pid, const char *name, bool *is_on)
{
	char *path = xasprintf("/proc/%u/%s", pid, name), *string = NULL;
	FILE *file = fopen(path, "re");
	size_t room;

	while (file && getdelim(&string, &room, 0, file) > 0) {
		/* Other variables are no concern of Java's. */
		if (*string != '-' && fnmatch("*JAVA_*OPTIONS=*", string, 0))
			continue;
		for (const char *at = string; (at = strstr(at + 1, JAVA_POINTERS));)
			*is_on = at[-1] == '+';
	}
	if (file)
		fclose(file);
	free(string);
	free(path);
}

enum jit_frames runtime_frames(const struct runtime *runtime, uint32_t pid)
{
	bool has_pointers = false;

	if (runtime == &runtimes[JAVA]) {
		find_java_flag(pid, "environ", &has_pointers);
		find_java_flag(pid, "cmdline", &has_pointers);
	}
	return has_pointers ? JIT_FRAMES_POINTERS : runtime->frames;
}
