// SPDX-License-Identifier: GPL-2.0
/* Text stays text in each format. */
#include <stdlib.h>
#include <string.h>

#include "test.h"
#include "util/quote.h"

#define BAD	"\xef\xbf\xbd"

static void check(void (*put)(FILE *, const char *), const char *text, const char *wanted)
{
	char got[256] = "";
	FILE *out = fmemopen(got, sizeof(got), "w");

	put(out, text);
	fclose(out);
	if (strcmp(got, wanted))
		FAIL("wanted %s, got %s", wanted, got);
}

TEST(utf8)
{
	check(put_utf8, "é€😀", "é€😀");
	/* Overlong, a surrogate, past U+10FFFF, and cut off. */
	check(put_utf8, "\xc0\xaf", BAD BAD);
	check(put_utf8, "\xed\xa0\x80", BAD BAD BAD);
	check(put_utf8, "\xf4\x90\x80\x80", BAD BAD BAD BAD);
	check(put_utf8, "\xe2\x82", BAD BAD);
	check(put_utf8, "\xe2\x82zé\xffé", BAD BAD "zé" BAD "é");
}

static void put_comma_field(FILE *out, const char *text)
{
	put_csv(out, text, ",");
}

TEST(csv)
{
	check(put_comma_field, "<a&b>", "<a&b>");
	check(put_comma_field, "a,b", "\"a,b\"");
	check(put_comma_field, "say \"a\"", "\"say \"\"a\"\"\"");
	check(put_comma_field, "a\nb", "\"a\nb\"");
	check(put_comma_field, "=SUM(1,2)", "\"'=SUM(1,2)\"");
	check(put_comma_field, "-1+A1", "'-1+A1");
	check(put_comma_field, "-1.5", "-1.5");
	check(put_comma_field, "\033[2J\r\xc2\x9b", "\"\\x1b[2J\\x0d\\xc2\\x9b\"");
	/* As the kernel cuts a thread's name. */
	check(put_comma_field, "об\xd1", "\"об\\xd1\"");
}

TEST(xml)
{
	check(put_xml, "<a b='c'>&\"", "&lt;a b=&#39;c&#39;&gt;&amp;&#34;");
	check(put_xml, "\n\x01\xff\xef\xbf\xbe", "&#10;" BAD BAD BAD);
}

static void put_text_and_width(FILE *out, const char *text)
{
	fprintf(out, " %d", put_text(out, text));
}

TEST(terminal)
{
	check(put_text_and_width, "é\033[2J\xc2\x9b\xff", "é\\x1b[2J\\xc2\\x9b\\xff 20");
}
