# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#
# make [O=dir]			builds the libraries, and the headers in $(O)/include
# make static			only libperf_counter.a and the headers
# make install [PREFIX=] [LIBDIR=] [PYTHONDIR=] [DESTDIR=] [RELOCATABLE=1]
# make sources DESTDIR=dir	copies what the libraries are built from, laid out as here
# make version			prints it
#
# With RELOCATABLE=1, the pkg-config file finds the installation wherever it is moved.
#
# Within Linux's source, that also installs the vendors' event lists, which takes Python.
#
# libpfm4 is loaded when a name needs it, so only its header is needed here.
# A fully static program wants STATIC=1, and then -lpfm, or else NO_LIBPFM=1.

include version.mk warnings.mk

O	?= .
PREFIX	?= /usr/local
LIBDIR	?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
PYTHONDIR ?= $(PREFIX)/lib/python
MANDIR	?= $(PREFIX)/share/man
CFLAGS	?= -O2 -g
EVENT_LISTS ?= ../../perf/pmu-events/arch/x86

top	:= ../../..
uapi	:= $(O)/include/linux/perf_counter.h
public	:= $(wildcard include/perf_counter/*)
headers	:= $(uapi) $(if $(filter $(CURDIR),$(abspath $(O))),,$(public:%=$(O)/%))
code	:= $(wildcard *.[ch] $(addsuffix /*.[ch],kernel names group mark))
objects	:= $(patsubst %.c,$(O)/%.o,$(filter %.c,$(code)))
soname	:= libperf_counter.so.$(LIB_MAJOR)
shared	:= libperf_counter.so.$(LIB_VERSION)
flags	:= -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 $(WARNINGS) -fPIC \
	   -fno-semantic-interposition -iquote . -I$(O)/include -Iinclude \
	   $(if $(NO_LIBPFM),-DNO_LIBPFM) $(if $(STATIC),-DLINK_LIBPFM)

# $(call relative,FROM,TO), for directories that need not exist.
relative = $(shell realpath -ms --relative-to='$(1)' '$(2)')
pc_dir	= $(if $(RELOCATABLE),$${pcfiledir}/$(call relative,$(LIBDIR)/pkgconfig,$(1)),$(1))
# pkg-config escapes the spaces of ${pcfiledir} by itself.
quote	:= $(if $(RELOCATABLE),,")
# The dynamic linker looks in the system's own directories by itself.
system	:= $(if $(RELOCATABLE),,$(foreach lib,/lib /usr/lib,$(lib) $(lib)32 $(lib)64 $(lib)/%-linux-gnu))
comma	:= ,
rpath	:= $(if $(filter $(system),$(LIBDIR)),,-Wl$(comma)-rpath$(comma)$(quote)$${libdir}$(quote))
cmakedir := $(LIBDIR)/cmake/perf_counter

all: static $(O)/$(shared)

static: $(O)/libperf_counter.a
	@:

$(uapi): $(top)/include/uapi/linux/perf_counter.h
	install -D -m 644 $< $@

$(filter-out $(uapi),$(headers)): $(O)/%: %
	install -D -m 644 $< $@

$(O)/%.o: %.c Makefile | $(headers)
	@mkdir -p $(@D)
	$(CC) $(flags) $(CPPFLAGS) $(CFLAGS) -MMD -MP -MT $@ -c -o $@ $<

$(O)/version.o: flags += -DVERSION='"$(LIB_VERSION)"'
$(O)/version.o: version.mk

$(O)/libperf_counter.a: $(objects)
	$(RM) $@
	$(AR) rcs $@ $^

# Bound at load time: the dynamic linker has no business inside a measurement.
# Never unloaded: a thread that has marked a region calls it when it exits.
$(O)/$(shared): $(objects) libperf_counter.map
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(soname) -Wl,-z,now,-z,defs,-z,nodelete \
		-Wl,-Bsymbolic-functions -Wl,--version-script=libperf_counter.map \
		-o $@ $(objects)
	ln -sf $(shared) $(O)/$(soname)
	ln -sf $(soname) $(O)/libperf_counter.so

install: all
	install -D -m 644 -t '$(DESTDIR)$(LIBDIR)' $(O)/libperf_counter.a $(O)/$(shared)
	ln -sf $(shared) '$(DESTDIR)$(LIBDIR)/$(soname)'
	ln -sf $(soname) '$(DESTDIR)$(LIBDIR)/libperf_counter.so'
	install -D -m 644 -t '$(DESTDIR)$(INCLUDEDIR)/perf_counter' $(public)
	install -D -m 644 -t '$(DESTDIR)$(INCLUDEDIR)/linux' $(uapi)
	install -D -m 644 -t '$(DESTDIR)$(MANDIR)/man3' libperf_counter.3
	install -d '$(DESTDIR)$(LIBDIR)/pkgconfig' '$(DESTDIR)$(cmakedir)'
	printf '%s\n' 'libdir=$(call pc_dir,$(LIBDIR))' \
		'includedir=$(call pc_dir,$(INCLUDEDIR))' '' \
		'Name: libperf_counter' \
		'Description: Count and sample events with perf_counter' \
		'Version: $(LIB_VERSION)' \
		'Cflags: -I$(quote)$${includedir}$(quote)' \
		'Libs: -L$(quote)$${libdir}$(quote) $(rpath) -lperf_counter' \
		> '$(DESTDIR)$(LIBDIR)/pkgconfig/libperf_counter.pc'
	for file in perf_counter-config.cmake perf_counter-config-version.cmake; do \
		sed -e 's|@VERSION@|$(LIB_VERSION)|; s|@MAJOR@|$(LIB_MAJOR)|' \
		    -e 's|@INCLUDEDIR@|$(call relative,$(LIBDIR),$(INCLUDEDIR))|' \
		    cmake/$$file > '$(DESTDIR)$(cmakedir)'/$$file || exit; \
	done
	install -D -m 644 -t '$(DESTDIR)$(PYTHONDIR)/perf_counter' \
		$(wildcard python/perf_counter/*.py) python/perf_counter/py.typed
	$(if $(wildcard $(EVENT_LISTS)),names/convert_lists.py '$(EVENT_LISTS)' \
		'$(DESTDIR)$(PREFIX)/share/perf-counter/event-lists')
	ln -sf '$(call relative,$(PYTHONDIR)/perf_counter,$(LIBDIR))/$(soname)' \
		'$(DESTDIR)$(PYTHONDIR)/perf_counter/$(soname)'

sources:
	$(if $(DESTDIR),,$(error give a DESTDIR))
	install -D -m 644 -t '$(DESTDIR)/include/uapi/linux' $(top)/include/uapi/linux/perf_counter.h
	install -d '$(DESTDIR)/tools/lib/perf_counter'
	cp --parents Makefile *.mk libperf_counter.map $(code) $(public) include/internal/* \
		'$(DESTDIR)/tools/lib/perf_counter'

version:
	@echo $(LIB_VERSION)

clean:
	$(RM) $(objects) $(objects:.o=.d) $(headers) $(O)/libperf_counter.a $(O)/libperf_counter.so*

-include $(objects:.o=.d)

.PHONY: all static install sources version clean
