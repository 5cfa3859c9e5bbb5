# SPDX-License-Identifier: GPL-2.0
#
# make [O=dir]			builds $(O)/perf-counter
# make install [PREFIX=] [DESTDIR=]
#
# STATIC=1 links it statically; give that build an O= of its own.
# LIB_O names a directory in which libperf_counter is built, or is to be.

O	?= .
PREFIX	?= /usr/local
BINDIR	?= $(PREFIX)/bin
DATADIR	?= $(PREFIX)/share
MANDIR	?= $(DATADIR)/man
CFLAGS	?= -O2 -g
PKG_CONFIG ?= pkg-config

all: $(O)/perf-counter

LIB_O	?= $(O)/libperf_counter
include ../../lib/perf_counter/use.mk

packages := libdw libelf libzstd jansson zlib
sources	:= main.c $(filter-out tests/%,$(wildcard */*.c))
objects	:= $(sources:%.c=$(O)/%.o)
flags	:= -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 $(WARNINGS) -I. \
	   $(if $(STATIC),-DSTATIC) $(LIB_CFLAGS) \
	   $(shell $(PKG_CONFIG) --cflags $(packages))
# Most symbols are the C library's, and the dynamic linker searches in this order.
libs	:= $(if $(STATIC),,-lc) \
	   $(shell $(PKG_CONFIG) $(if $(STATIC),--static) --libs $(packages)) -liberty -lm \
	   -pthread $(if $(STATIC),-static -lpfm)

$(O)/%.o: %.c Makefile | $(LIB_A)
	@mkdir -p $(@D)
	$(CC) $(flags) $(CPPFLAGS) $(CFLAGS) -MMD -MP -MT $@ -c -o $@ $<

$(O)/perf-counter: $(objects) $(LIB_A)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(libs) $(LDLIBS)

install: all
	install -D -m 755 -t '$(DESTDIR)$(BINDIR)' $(O)/perf-counter
	install -D -m 644 -t '$(DESTDIR)$(MANDIR)/man1' $(wildcard man/*.1)
	install -D -m 644 completion.bash \
		'$(DESTDIR)$(DATADIR)/bash-completion/completions/perf-counter'

clean: clean-lib
	$(RM) $(O)/perf-counter $(objects) $(objects:.o=.d)

-include $(objects:.o=.d)

.PHONY: all install clean
