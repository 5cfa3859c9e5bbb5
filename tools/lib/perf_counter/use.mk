# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#
# For a Makefile in this tree that links libperf_counter statically. Set LIB_O
# to a directory for its objects and include this, after the default target.
# Then compile with $(LIB_CFLAGS), after $(LIB_A) is made, and link $(LIB_A).
# <internal/*.h> is what the library shares with the tool, and is not installed.

LIB_SRC		:= $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
LIB_A		:= $(LIB_O)/libperf_counter.a
LIB_CFLAGS	:= -I$(LIB_O)/include -I$(LIB_SRC)/include
include $(LIB_SRC)/version.mk $(LIB_SRC)/warnings.mk

$(LIB_A): lib-always
	@$(MAKE) --no-print-directory -C $(LIB_SRC) O=$(abspath $(LIB_O)) $(LIB_MAKEFLAGS) static

clean-lib:
	@$(MAKE) --no-print-directory -C $(LIB_SRC) O=$(abspath $(LIB_O)) clean

.PHONY: lib-always clean-lib
