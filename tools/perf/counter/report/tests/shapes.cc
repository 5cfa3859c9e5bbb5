// SPDX-License-Identifier: GPL-2.0
/* Never run. Each MARK is an instruction whose address a test takes from nm. */
#define MARK(name)	asm volatile(".globl " #name "; nop; " #name ": nop; nop")
#define CALLED		__attribute__((__noinline__))
#define INLINED		inline __attribute__((__always_inline__))

void other(void);

namespace app
{
template<class T> struct Box {
};

INLINED void inner(void)
{
	MARK(in_inner);
}

INLINED void middle(void)
{
	inner(); /* calls inner */
}

CALLED void outer(void)
{
	MARK(in_outer);
	middle(); /* calls middle */
	[]() __attribute__((__always_inline__)) { MARK(in_lambda); }();
}

CALLED void parse(int)
{
	MARK(in_parse_int);
}

CALLED void parse(const char *)
{
	MARK(in_parse_text);
}

template<class T> CALLED void pack(void)
{
	MARK(in_pack);
}
}

extern "C" {
static CALLED void helper(void)
{
	MARK(in_first_helper);
}
}

int main(void)
{
	using app::Box;

	app::outer();
	app::parse(1);
	app::parse("1");
	app::pack<Box<Box<Box<Box<Box<Box<Box<int>>>>>>>>();
	helper();
	other();
}
