# SPDX-License-Identifier: GPL-2.0
# Compiler, flags and helpers for everything in user space.

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:

SYSTRACE_VERSION := $(file <VERSION)
JOBS ?= $(shell nproc)
PKG_CONFIG ?= pkg-config
O := build

# On arm64 itself, ARCH=arm64 asks for nothing special.
CROSS := $(if $(filter aarch64,$(shell uname -m)),,$(filter arm64,$(ARCH)))
ifneq ($(CROSS),)
O := build/arm64
KERNEL := arm64
SYSROOT := $(or $(shell scripts/arm64-root),$(error the arm64 root could not be made))
CC := aarch64-linux-gnu-gcc --sysroot=$(SYSROOT)
AR := aarch64-linux-gnu-ar
PKG_CONFIG := PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) \
	PKG_CONFIG_LIBDIR=$(SYSROOT)/usr/lib/aarch64-linux-gnu/pkgconfig:$(SYSROOT)/usr/share/pkgconfig pkg-config
else ifeq ($(origin CC),default)
CC := gcc
endif

# Checkouts share ccache's results only if their paths stay out of its keys.
CCACHE ?= $(shell command -v ccache)
export CCACHE_NOHASHDIR := 1

ifeq ($(V),1)
Q :=
show = @mkdir -p $(@D)
else
Q := @
show = @mkdir -p $(@D) && printf '  %-7s %s\n' $(1) $@
endif

# $(call find,FOLDERS,PATTERN): matching files at any depth
find = $(strip $(foreach d,$(1),$(wildcard $(d)/$(2)) $(call find,$(patsubst %/,%,$(filter %/,$(wildcard $(d)/*/))),$(2))))
# $(call objects,SOURCES[,FLAVOUR])
objects = $(patsubst %.c,$(O)/$(or $(2),obj)/%.o,$(1))

IS_X86 := $(filter x86_64-%,$(shell $(CC) -dumpmachine 2>/dev/null))
HAVE_LIBIPT := $(if $(IS_X86),$(shell $(CC) -E -include intel-pt.h -xc /dev/null >/dev/null 2>&1 && echo 1))

PACKAGES := libkmod smartcols yajl json-c libxxhash libzstd zlib libdw libelf libprotobuf-c ncursesw
PACKAGE_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags-only-I $(PACKAGES) 2>/dev/null))
PACKAGE_LIBS := $(shell $(PKG_CONFIG) --libs $(PACKAGES) 2>/dev/null)

# CFLAGS, CPPFLAGS and LDFLAGS are the user's, and packagers clear WERROR.
CFLAGS ?= -O2 -g
WERROR ?= -Werror
ST_CPPFLAGS = -D_GNU_SOURCE -DSYSTRACE_VERSION='"$(SYSTRACE_VERSION)"' $(if $(HAVE_LIBIPT),-DHAVE_LIBIPT) \
	-Ikmod/uapi -Itools/lib/include -Itools/lib -Itools/cli -I$(O)/gen $(PACKAGE_CFLAGS)
ST_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers $(WERROR)
ST_LDFLAGS = -pthread -Wl,--as-needed
LIBS = $(if $(HAVE_LIBIPT),-lipt) $(PACKAGE_LIBS) -liberty -lm

# EXTRA_CFLAGS comes last, for the targets that must override the user's flags.
define compile
$(call show,CC)
$(Q)$(CCACHE) $(CC) $(ST_CPPFLAGS) $(CPPFLAGS) $(ST_CFLAGS) $(CFLAGS) $(EXTRA_CFLAGS) -MMD -MP -c $< -o $@
endef

define link
$(call show,LD)
$(Q)$(CC) $(CFLAGS) $(ST_LDFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LIBS)
endef

define archive
$(call show,AR)
$(Q)rm -f $@ && $(AR) rcs $@ $(filter %.o,$^)
endef

# Files that must exist before anything is compiled, and every object that may include them.
GENERATED := $(O)/gen/.libraries-found
OBJECTS :=

$(O)/gen/.libraries-found:
	@$(PKG_CONFIG) --print-errors --short-errors --exists $(PACKAGES) || \
		{ echo "Libraries are missing: run 'make deps'." >&2; exit 1; }
	@mkdir -p $(@D) && touch $@

$(O)/obj/%.o: %.c VERSION
	$(compile)

.PHONY: FORCE
