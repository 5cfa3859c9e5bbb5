// SPDX-License-Identifier: GPL-2.0
#include <cpuid.h>
#include <string.h>

#include "perf_data/cpu.h"
#include "util/util.h"

#define LEAF_VENDOR	0
#define LEAF_VERSION	1
#define LEAF_BRAND	0x80000002

char *cpu_brand(void)
{
	unsigned int words[3 * 4 + 1] = {};
	const char *brand = (const char *)words;

	for (unsigned int i = 0, *to = words; i < 3; i++, to += 4)
		__get_cpuid(LEAF_BRAND + i, &to[0], &to[1], &to[2], &to[3]);
	return xstrdup(brand + strspn(brand, " "));
}

char *cpu_identity(void)
{
	unsigned int vendor[4] = {}, version, family, model, unused[3];

	__cpuid(LEAF_VENDOR, unused[0], vendor[0], vendor[2], vendor[1]);
	__cpuid(LEAF_VERSION, version, unused[0], unused[1], unused[2]);
	family = version >> 8 & 0xf;
	model = version >> 4 & 0xf;
	if (family == 0xf)
		family += version >> 20 & 0xff;
	if (family >= 6)
		model += version >> 12 & 0xf0;
	return xasprintf("%s,%u,%u,%u", (const char *)vendor, family, model, version & 0xf);
}
