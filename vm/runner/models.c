// SPDX-License-Identifier: GPL-2.0
/* The values of --pmu. */
#include <stddef.h>

#include "runner.h"

static const struct model {
	const char *name;
	const char *with_avx2;	/* a model like it that has x86-64-v3, if it has not */
} models[] = {
	{ "intel-v4",		"intel-v5" },
	{ "intel-v2",		"intel-v5" },
	{ "intel-tsx",		"intel-v5" },
	{ "intel-v5",		NULL },
	{ "intel-v6",		NULL },
	{ "intel-hybrid",	NULL },
	{ "amd-k7",		"amd-zen5" },
	{ "amd-15h",		"amd-zen5" },
	{ "amd-core",		"amd-zen5" },
	{ "amd-v2",		"amd-zen5" },
	{ "amd-zen5",		NULL },
	{ "none",		"intel-v5" },
	{ "intel-v1",		"intel-v5" },
	{ "intel-fake",		"intel-v5" },
	{ "host",		NULL },
};

static const struct model *find_model(const char *name)
{
	const char *known = models[0].name;

	for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
		if (!strcmp(name, models[i].name))
			return &models[i];
		if (i)
			known = format("%s, %s", known, models[i].name);
	}
	diex("--pmu: '%s' is not one of %s", name, known);
}

const char *model_parse(const char *name)
{
	return find_model(name)->name;
}

void model_explain_illegal_instruction(const char *name)
{
	const char *newer = find_model(name)->with_avx2;

	if (newer)
		warnx("illegal instruction: %s has no AVX2 or other x86-64-v3; give --pmu %s",
		      name, newer);
	else if (strcmp(name, "host"))
		warnx("illegal instruction: %s has x86-64-v3, and no model has AVX-512", name);
}
