# SPDX-License-Identifier: GPL-2.0
#
# Each *_test.c is a test program. Every other .c and .S file here is a helper,
# and goes into an archive that they all link against. The programs are static,
# so that they run in a guest that holds nothing else.

TESTS	:= $(basename $(wildcard *_test.c))
HELPERS	:= $(basename $(filter-out %_test.c,$(wildcard *.c *.S)))
UAPI	:= ../../../../include/uapi/linux/perf_counter.h

ifneq ($(wildcard ../lib.mk),)
# kselftest installs into one flat directory, so the names must differ.
name64	= $(1)
name32	= $(1)_32

ifneq ($(filter x86 x86_64 i%86,$(or $(ARCH),$(shell uname -m))),)
can_link = $(shell echo 'int main(void) { return 0; }' | \
	$(CROSS_COMPILE)gcc -m$(1) -static -xc - -o /dev/null 2>/dev/null && echo $(1))
BITS	:= $(call can_link,64) $(call can_link,32)
endif

# Lockdown lasts until the next boot, so that program is only run by hand.
programs = $(foreach bits,$(BITS),$(foreach test,$(1),$(call name$(bits),$(test))))
TEST_GEN_PROGS		:= $(call programs,$(filter-out lockdown_test,$(TESTS)))
TEST_GEN_PROGS_EXTENDED	:= $(call programs,lockdown_test)
EXTRA_CLEAN		= $(OUTPUT)/obj
OVERRIDE_TARGETS	:= 1
include ../lib.mk
else
OUTPUT	?= $(CURDIR)
BITS	?= 64 32
name64	= 64/$(1)
name32	= 32/$(1)

all: $(foreach bits,$(BITS),$(TESTS:%=$(OUTPUT)/$(bits)/%))

clean:
	$(RM) -r $(OUTPUT)/obj $(foreach bits,$(BITS),$(TESTS:%=$(OUTPUT)/$(bits)/%))

.PHONY: all clean
endif

include test.mk

OBJ	:= $(OUTPUT)/obj
HEADER	:= $(OBJ)/include/linux/perf_counter.h

TEST_CFLAGS := -O1 -g -std=gnu11 -Wall -Wextra $(if $(filter 1,$(WERROR)),-Werror) \
	       -pthread -fno-pie -fno-omit-frame-pointer -D_GNU_SOURCE= -D_FILE_OFFSET_BITS=64 \
	       -I$(OBJ)/include $(HARNESS_CFLAGS) -MMD -MP

$(HEADER): $(UAPI)
	install -D -m 644 $< $@

define rules
$(OBJ)/$(1)/%.o: %.c $(HEADER)
	@mkdir -p $$(@D)
	$$(CC) -m$(1) $$(TEST_CFLAGS) $$(CFLAGS) -MT $$@ -c $$< -o $$@

$(OBJ)/$(1)/%.o: %.S $(HEADER)
	@mkdir -p $$(@D)
	$$(CC) -m$(1) $$(TEST_CFLAGS) -MT $$@ -c $$< -o $$@

$(OBJ)/$(1)/helpers.a: $(HELPERS:%=$(OBJ)/$(1)/%.o)
	$$(RM) $$@
	$$(AR) rcs $$@ $$^

$(TESTS:%=$(OUTPUT)/$(call name$(1),%)): $(OUTPUT)/$(call name$(1),%): \
		$(OBJ)/$(1)/%.o $(OBJ)/$(1)/helpers.a
	@mkdir -p $$(@D)
	$$(CC) -m$(1) -static -pthread -Wl,--build-id=sha1 $$(LDFLAGS) $$^ -o $$@
endef

$(foreach bits,$(BITS),$(eval $(call rules,$(bits))))

-include $(wildcard $(OBJ)/*/*.d)
