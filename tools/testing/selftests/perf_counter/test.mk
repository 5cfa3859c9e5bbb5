# SPDX-License-Identifier: GPL-2.0
#
# For any Makefile whose programs include test.h: compile with HARNESS_CFLAGS,
# link with HARNESS_SOURCES, and depend on HARNESS_HEADERS.

HARNESS_DIR := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))

# kselftest_harness.h is Linux's: above us in its tree, else in the source that we patch.
ifneq ($(wildcard $(HARNESS_DIR)/../kselftest_harness.h),)
KSELFTEST_DIR := $(HARNESS_DIR)/..
else
KSELFTEST_DIR := $(shell bash -c '. "$$0"; find_source; echo "$$PRISTINE"' \
		   $(HARNESS_DIR)/../../../../scripts/lib/linux.sh)/tools/testing/selftests
endif

HARNESS_CFLAGS	:= -I$(HARNESS_DIR) -isystem $(KSELFTEST_DIR)
HARNESS_SOURCES	:= $(addprefix $(HARNESS_DIR)/,check.c guard.c)
HARNESS_HEADERS	:= $(addprefix $(HARNESS_DIR)/,check.h guard.h test.h)
