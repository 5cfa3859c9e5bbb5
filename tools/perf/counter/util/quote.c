// SPDX-License-Identifier: GPL-2.0
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "util/quote.h"

#define NOT_UTF8	(-1)
#define REPLACEMENT	"\xef\xbf\xbd"

/* The character at @text and its length, or NOT_UTF8 and 1. */
static int decode(const char *text, size_t *length)
{
	static const int least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;
	size_t size = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	int c = bytes[0] & 0x7f >> size;

	*length = 1;
	if (bytes[0] < 0x80)
		return bytes[0];
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return NOT_UTF8;

	for (size_t i = 1; i < size; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return NOT_UTF8;
		c = c << 6 | (bytes[i] & 0x3f);
	}
	if (c < least[size] || c > 0x10ffff || (c >= 0xd800 && c <= 0xdfff))
		return NOT_UTF8;
	*length = size;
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
