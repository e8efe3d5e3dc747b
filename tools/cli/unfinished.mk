# SPDX-License-Identifier: GPL-2.0
# Lets the program link while parts of the library are only declared.
$(O)/bin/systrace: private LDFLAGS += -no-pie -Wl,--warn-unresolved-symbols
