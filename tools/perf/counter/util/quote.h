/* SPDX-License-Identifier: GPL-2.0 */
/* Writing text that came from outside, so that it stays text. */
#ifndef QUOTE_H
#define QUOTE_H

#include <stdio.h>

/* Bytes that are not UTF-8 become U+FFFD. */
void put_utf8(FILE *out, const char *text);

/*
 * A CSV field, quoted if it holds a part of @separator, a quote or a control.
 * But for newline and tab, controls and bytes that are not UTF-8 become \xNN.
 * What a spreadsheet would run as a formula gets an apostrophe in front.
 */
void put_csv(FILE *out, const char *text, const char *separator);

/* XML text or an attribute's value. What XML forbids becomes U+FFFD. */
void put_xml(FILE *out, const char *text);

/*
 * For a terminal: control characters and bytes that are not UTF-8 become \xNN.
 * Return the number of characters written.
 */
int put_text(FILE *out, const char *text);

#endif /* QUOTE_H */
