# SPDX-License-Identifier: GPL-2.0
# The web page, as the bytes of two C arrays: what comes before its data, and what comes after.

PAGE := tools/cli/commands/export/page
PAGE_SCRIPTS := $(addprefix $(PAGE)/,common.js tables.js model.js totals.js timeline.js pointer.js \
	tree.js details.js files.js flames.js causes.js summary.js)
GENERATED += $(O)/gen/page.h

$(O)/gen/page.h: $(PAGE)/page.html $(PAGE)/page.css $(PAGE_SCRIPTS) tools/cli/commands/export/page.mk
	$(call show,GEN)
	$(Q)sed -e '/^@STYLE@$$/r $(PAGE)/page.css' $(PAGE_SCRIPTS:%=-e '/^@SCRIPT@$$/r %') \
		-e '/^@STYLE@$$/d' -e '/^@SCRIPT@$$/d' $< >$@.html
	$(Q){ echo 'static const unsigned char page_head[] = {'; \
		sed '/^@DATA@$$/,$$d' $@.html | od -An -v -tu1 | sed 's/[0-9]\+/&,/g'; \
		echo '}, page_tail[] = {'; \
		sed '1,/^@DATA@$$/d' $@.html | od -An -v -tu1 | sed 's/[0-9]\+/&,/g'; \
		echo '};'; } >$@
