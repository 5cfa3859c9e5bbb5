# SPDX-License-Identifier: GPL-2.0
# perf-counter-vm and its guest's init. The emulator and the kernels, which go
# beside the initramfs files, come from scripts/build-qemu and build-kernel.

O ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g

include $(addprefix ../tools/lib/perf_counter/,version.mk warnings.mk)

flags := -std=gnu11 $(WARNINGS) -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64
headers := $(wildcard link/*.h runner/*.h init/*.h) qemu/sim/guest.h qemu/snapshot/guest.h \
	   qemu/timing/costs.h ../fs/vmhost/protocol.h
archives := $(O)/initramfs-x86_64 $(O)/initramfs-i386
dest := $(DESTDIR)$(PREFIX)

all: $(O)/perf-counter-vm $(archives)

$(O)/perf-counter-vm: flags += -DVERSION='"$(LIB_VERSION)"'
$(O)/perf-counter-vm: $(wildcard runner/*.c) link/link.c $(headers) $(MAKEFILE_LIST)
	@mkdir -p $(@D)
	$(CC) $(flags) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^) -llzma

$(O)/i386/init: flags += -m32
$(O)/x86_64/init $(O)/i386/init: $(wildcard init/*.c) link/link.c $(headers) Makefile
	@mkdir -p $(@D)
	$(CC) $(flags) -O2 -static -s -o $@ $(filter %.c,$^)

$(O)/initramfs-%: $(O)/%/init
	echo init | cpio --quiet --create --format=newc --owner=0:0 --directory=$(<D) >$@

install: all
	install -C -D -m 755 -t "$(dest)/bin" $(O)/perf-counter-vm
	install -C -D -m 644 -t "$(dest)/lib/perf-counter-vm" $(archives)
	install -C -D -m 644 -t "$(dest)/share/man/man1" runner/perf-counter-vm.1
	install -C -D -m 644 runner/completion.bash \
		"$(dest)/share/bash-completion/completions/perf-counter-vm"

clean:
	rm -rf $(O)/perf-counter-vm $(archives) $(O)/x86_64 $(O)/i386

.DELETE_ON_ERROR:
.PHONY: all install clean
