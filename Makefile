# SPDX-License-Identifier: GPL-2.0
# `make help` lists the targets; docs/testing.md explains them.

.PHONY: all module clean help deps
all: tools module

include mk/config.mk
include mk/tools.mk
include mk/selftests.mk
include mk/guest.mk
include mk/install.mk
# Rules for generated files live beside their sources.
include $(sort $(call find,tools selftests,*.mk))
include mk/lint.mk

$(OBJECTS): | $(GENERATED)
-include $(OBJECTS:.o=.d)

module:
	+@ko=$$(scripts/build-module $(MODULE_FLAGS) $(if $(KDIR),-d '$(KDIR)',$(if $(KERNEL),-k $(KERNEL)))) && \
		{ cmp -s "$$ko" systrace.ko || cp "$$ko" systrace.ko; }

deps:
	@scripts/deps

clean:
	rm -rf build dist systrace.ko

define HELP
make [KDIR=DIR]        systrace.ko and build/bin/systrace
make deps              install the Debian packages that are missing
make run [CMD='...']   report on CMD in a throw-away guest
make test              unit tests, and the kselftests on each kernel
                       [KERNEL=5.10|6.1|6.12|6.12-rt|newest] [ARCH=arm64] [TESTS='time fds']
make unit              only the tests that need no guest [TESTS=...]
make stress            the stress runs [KERNEL=...] [TESTS=...]
make test-real         real storage and real runtimes, against the kernel's counters [KERNEL=6.1] [TESTS=...]
make test-debug        kselftests and stress runs on a KASAN, lockdep and kmemleak kernel
make guest CMD='...'   run a shell command as root in a guest [KERNEL=...] [SCRIPT=FILE]
make lint [FILES=...]  checkpatch, clang-tidy, shellcheck, sparse, W=1
make fuzz              libFuzzer on the file readers [FUZZERS=recording] [FUZZ_SECONDS=60]
make bench             costs beside the peers
make test-perfetto     the chrome export, in Perfetto's trace processor PERFETTO_UI=DIR
make deb               Debian packages in dist/
make test-install      install, upgrade and remove the packages and a clone, in a guest
make test-systemd      the flight recorder's unit and the metrics timer, under systemd in a guest
make test-configs      compile the module for kernels configured otherwise, and with clang
make test-secure-boot  enrol DKMS's key and load the module, in a guest with Secure Boot on
make test-fresh        make run and make test in a fresh Debian 12 (as root)
make install           the tools and the module [DESTDIR=] [PREFIX=]; also install-tools, uninstall
endef

help:
	@:$(info $(HELP))
