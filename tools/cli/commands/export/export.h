/* SPDX-License-Identifier: GPL-2.0 */
/* The formats of systrace export. Each runs its own session, and returns the exit status. */
#ifndef CLI_EXPORT_EXPORT_H
#define CLI_EXPORT_EXPORT_H

#include "args/options.h"

struct export {
	struct options options;
	bool off_cpu;
};

int export_chrome(struct export *export);
int export_folded(struct export *export);
int export_html(struct export *export);
int export_pprof(struct export *export);
int export_upt(struct export *export);

#endif /* CLI_EXPORT_EXPORT_H */
