// SPDX-License-Identifier: GPL-2.0
/* The harnesses that the gate knows, and which of them a command is. */
#include "gate/guest.h"
#include "gate/harness.h"
#include "util/util.h"

const struct harness *const harnesses[NR_HARNESSES] = {
	&go_test, &pytest_benchmark, &criterion, &google_benchmark,
};

char **harness_prepare(char **command, struct buffer *arguments)
{
	const struct harness *harness = NULL;
	struct buffer words = {};

	for (char **word = command; *word; word++)
		guest_add_word(&words, *word);
	for (size_t i = 0; i < NR_HARNESSES; i++) {
		if (harnesses[i]->prepare)
			harnesses[i]->prepare(command, &words, arguments);
		if (!harness && harnesses[i]->is_run_by && harnesses[i]->is_run_by(command))
			harness = harnesses[i];
	}
	if (harness && harness->launcher_flag)
		guest_add_word(arguments, harness->launcher_flag);
	for (size_t i = 0; harness && i < ARRAY_SIZE(harness->options) && harness->options[i]; i++)
		if (!has_option(command, harness->options[i]))
			guest_add_word(&words, harness->options[i]);
	guest_add_word(&words, NULL);
	return (char **)words.data;
}
