/* SPDX-License-Identifier: GPL-2.0 */
/* A verdict, for a terminal, a program and a pull request. */
#ifndef GATE_SUMMARY_H
#define GATE_SUMMARY_H

#include <stdio.h>

#include "gate/verdict.h"

/* The functions are listed only after a failure. */
void summary_put_text(const struct verdict *verdict, FILE *out);
void summary_put_json(const struct verdict *verdict, FILE *out);
void summary_put_markdown(const struct verdict *verdict, FILE *out);

#endif /* GATE_SUMMARY_H */
