# SPDX-License-Identifier: GPL-2.0

.PHONY: lint lint-files
lint:
	@scripts/deps build guest lint
	+@$(MAKE) $(jobs) lint-files

lint-files: export LINT_CFLAGS = $(subst ',,$(ST_CPPFLAGS)) $(TEST_CPPFLAGS) -std=gnu11
lint-files: export LINT_OBJECTS = $(O)/obj
lint-files: $(GENERATED) $(call objects,$(TOOL_SOURCES)) | build/linux
	@scripts/lint $(strip $(FILES))
