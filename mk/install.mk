# SPDX-License-Identifier: GPL-2.0
# Installing and packaging. Everything installed is a row of INSTALLED, so `uninstall` cannot miss it.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
# A prefix in one's home takes no root, and so has its own.
SYSCONFDIR ?= $(if $(filter /usr /usr/local,$(PREFIX)),,$(PREFIX))/etc
UNITDIR ?= $(PREFIX)/lib/systemd/system
ZSHDIR ?= $(DATADIR)/zsh/site-functions

MAN_PAGES := $(wildcard docs/man/*.[1-8])
ZSH_COMPLETION := $(wildcard tools/completion/_* tools/completion/*.zsh)
BASH_COMPLETION := $(filter-out $(ZSH_COMPLETION) %.mk,$(wildcard tools/completion/*))
UNITS := $(wildcard $(addprefix tools/systemd/*.,service timer socket))
# Its owner may edit this one, so it is never replaced, and is removed only if it is unchanged.
FLIGHT_SETTINGS := tools/systemd/default/systrace-flight
INSTALLED_FLIGHT_SETTINGS = $(SYSCONFDIR)/default/$(notdir $(FLIGHT_SETTINGS))

# $(call into,FOLDER,FILES): rows of the form SOURCE:DESTINATION
into = $(foreach f,$(2),$(f):$(1)/$(notdir $(f)))
INSTALLED = $(call into,$(BINDIR),$(TOOL_PROGRAMS)) \
	$(call into,$(LIBDIR),$(SHARED:=.$(SOVERSION)) $(SHARED)) \
	$(foreach l,$(LIBRARIES),mk/lib$(l).pc.in:$(LIBDIR)/pkgconfig/lib$(l).pc) \
	$(call into,$(INCLUDEDIR)/systrace,$(wildcard tools/lib/include/systrace/*.h kmod/uapi/*.h)) \
	$(foreach p,$(MAN_PAGES),$(call into,$(DATADIR)/man/man$(subst .,,$(suffix $(p))),$(p))) \
	$(ALIASES:%=@systrace.1:$(DATADIR)/man/man1/%.1) \
	$(foreach f,$(BASH_COMPLETION),$(f):$(DATADIR)/bash-completion/completions/$(basename $(notdir $(f)))) \
	$(foreach f,$(ZSH_COMPLETION),$(f):$(ZSHDIR)/_$(patsubst _%,%,$(basename $(notdir $(f))))) \
	$(call into,$(UNITDIR),$(UNITS))

# The cache of the machine itself, unless this is a staged install or the folder is a user's own.
update_ld_cache = $(if $(DESTDIR),,[ ! -w /etc ] || /sbin/ldconfig)
update_modules = $(if $(DESTDIR),true,/sbin/depmod)

.PHONY: install install-tools install-module uninstall deb test-install test-systemd test-configs test-secure-boot test-fresh
install: install-tools install-module

install-tools: tools
	@VERSION=$(SYSTRACE_VERSION) PREFIX='$(PREFIX)' BINDIR='$(BINDIR)' LIBDIR='$(LIBDIR)' \
		INCLUDEDIR='$(INCLUDEDIR)' SYSCONFDIR='$(SYSCONFDIR)' scripts/install-files '$(DESTDIR)' $(INSTALLED) \
		$(if $(wildcard $(DESTDIR)$(INSTALLED_FLIGHT_SETTINGS)),,$(FLIGHT_SETTINGS):$(INSTALLED_FLIGHT_SETTINGS))
	@$(update_ld_cache)

install-module: module
	@release=$$(/sbin/modinfo -F vermagic ./systrace.ko | cut -d' ' -f1) && \
		scripts/install-files '$(DESTDIR)' systrace.ko:/lib/modules/$$release/extra/systrace.ko && \
		$(update_modules) $$release

uninstall:
	@rm -fv $(foreach row,$(INSTALLED),'$(DESTDIR)$(lastword $(subst :, ,$(row)))')
	@! cmp -s $(FLIGHT_SETTINGS) '$(DESTDIR)$(INSTALLED_FLIGHT_SETTINGS)' || rm -v '$(DESTDIR)$(INSTALLED_FLIGHT_SETTINGS)'
	@[ ! -d '$(DESTDIR)$(INCLUDEDIR)/systrace' ] || rmdir '$(DESTDIR)$(INCLUDEDIR)/systrace'
	@$(update_ld_cache)
	@for module in '$(DESTDIR)'/lib/modules/*/extra/systrace.ko; do \
		[ -e "$$module" ] || continue; \
		rm -v "$$module" && rmdir --ignore-fail-on-non-empty "$${module%/*}" && \
		$(update_modules) "$$(basename "$${module%/extra/*}")" || exit; \
	done

deb:
	@scripts/deps build deb
	@scripts/build-deb

test-install: deb
	@scripts/deps guest install-test
	@selftests/install/run

test-systemd:
	@scripts/deps build guest test systemd
	$(call build)
	@rm -rf $(O)/staged
	+@$(MAKE) install-tools DESTDIR=$(O)/staged PREFIX=/usr >/dev/null
	$(matrix) '$(call place,6.12)+systemd selftests/install/units'

test-configs:
	@scripts/deps build guest debug configs
	@selftests/install/configs

test-secure-boot:
	@scripts/deps build guest test secure-boot
	$(call build)
	@selftests/install/secure-boot

test-fresh:
	@scripts/deps debootstrap
	@selftests/install/fresh $(TESTS)
