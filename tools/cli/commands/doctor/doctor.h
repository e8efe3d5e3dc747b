/* SPDX-License-Identifier: GPL-2.0 */
/* systrace doctor: a check looks at one thing, and says what it saw and what to do. */
#ifndef CLI_DOCTOR_H
#define CLI_DOCTOR_H

#include <sys/utsname.h>

#include "base/fail.h"
#include "device/device.h"

enum verdict {
	VERDICT_OK,
	VERDICT_NOTE,		/* a feature is missing, or the check could not tell */
	VERDICT_FAILED,		/* it cannot work */
};

struct finding {
	enum verdict verdict;
	char *text;		/* "what was seen", and after "\n  " the cure */
};

/* What several checks need. */
struct machine {
	struct utsname kernel;
	struct st_module module;
	int module_error;	/* of st_module_find() */
	bool loaded;
	bool privileged;
};

#define FINDING(verdict, ...) ((struct finding){ VERDICT_##verdict, format_text(__VA_ARGS__) })

/* The first line of a file, valid until the next call; NULL if it cannot be read. */
const char *first_line(const char *path);

/* kernel.c */
struct finding check_kernel(const struct machine *machine);
struct finding check_config(const struct machine *machine);
struct finding check_headers(const struct machine *machine);
struct finding check_debugfs(const struct machine *machine);

/* access.c */
struct finding check_privileges(const struct machine *machine);
struct finding check_secure_boot(const struct machine *machine);
struct finding check_lockdown(const struct machine *machine);
struct finding check_signing(const struct machine *machine);

#endif /* CLI_DOCTOR_H */
