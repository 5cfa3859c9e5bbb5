// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <iconv.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "util/quote.h"

#define NOT_UTF8	(-1)
#define LAST_CHARACTER	0x10ffff
#define REPLACEMENT	"\xef\xbf\xbd"

/* The character at @text and its length, or NOT_UTF8 and 1. */
static int decode(const char *text, size_t *length)
{
	/* This pair is built into the C library, and needs neither a module nor a locale. */
	static __thread iconv_t converter;
	size_t left, room = sizeof(wchar_t);
	wchar_t c = NOT_UTF8;
	char *from = (char *)text, *to = (char *)&c;

	*length = 1;
	if (isascii(*text))
		return *text;

	converter = converter ?: iconv_open("WCHAR_T", "UTF-8");
	left = strnlen(text, MB_LEN_MAX);
	iconv(converter, &from, &left, &to, &room);
	if (room || c > LAST_CHARACTER)
		return NOT_UTF8;
	*length = from - text;
	return c;
}

/* NOT_UTF8 counts as one. */
static bool is_control(int c)
{
	return c < ' ' || (c >= 0x7f && c <= 0x9f);
}

static int put_in_hex(FILE *out, const char *bytes, size_t length)
{
	for (size_t i = 0; i < length; i++)
		fprintf(out, "\\x%02x", (unsigned char)bytes[i]);
	return 4 * length;
}

void put_utf8(FILE *out, const char *text)
{
	for (size_t length; *text; text += length) {
		if (decode(text, &length) == NOT_UTF8)
			fputs(REPLACEMENT, out);
		else
			fwrite(text, 1, length, out);
	}
}

static bool looks_like_formula(const char *text)
{
	if (!*text || !strchr("=+-@\t\r", *text))
		return false;
	return !strchr("+-", *text) || text[1 + strspn(text + 1, "0123456789.")];
}

static bool has_control(const char *text)
{
	for (size_t length; *text; text += length)
		if (is_control(decode(text, &length)))
			return true;
	return false;
}

void put_csv(FILE *out, const char *text, const char *separator)
{
	bool quoted = strchr(text, '"') || strpbrk(text, separator) || has_control(text);

	if (quoted)
		fputc('"', out);
	if (looks_like_formula(text))
		fputc('\'', out);
	for (size_t length; *text; text += length) {
		int c = decode(text, &length);

		if (c == '"')
			fputs("\"\"", out);
		else if (is_control(c) && c != '\n' && c != '\t')
			put_in_hex(out, text, length);
		else
			fwrite(text, 1, length, out);
	}
	if (quoted)
		fputc('"', out);
}

void put_xml(FILE *out, const char *text)
{
	for (size_t length; *text; text += length) {
		int c = decode(text, &length);

		if (c == '<')
			fputs("&lt;", out);
		else if (c == '>')
			fputs("&gt;", out);
		else if (c == '&')
			fputs("&amp;", out);
		else if (c == '"' || c == '\'' || c == '\t' || c == '\n' || c == '\r')
			fprintf(out, "&#%d;", c);
		else if (c < ' ' || c == 0xfffe || c == 0xffff)
			fputs(REPLACEMENT, out);
		else
			fwrite(text, 1, length, out);
	}
}

int put_text(FILE *out, const char *text)
{
	int written = 0;

	for (size_t length; *text; text += length) {
		if (is_control(decode(text, &length))) {
			written += put_in_hex(out, text, length);
		} else {
			fwrite(text, 1, length, out);
			written++;
		}
	}
	return written;
}
