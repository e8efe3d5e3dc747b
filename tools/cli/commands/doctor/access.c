// SPDX-License-Identifier: GPL-2.0
/* Whether this user may load and use the module. */
#include <linux/capability.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "doctor.h"
#include "session/explain.h"

#define SECURE_BOOT_PATH "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
#define ENROL "'sudo mokutil --import /var/lib/dkms/mok.pub', reboot, and confirm the key"

const char *first_line(const char *path)
{
	static char line[256];
	FILE *file = fopen(path, "re");
	bool found = file && fgets(line, sizeof(line), file);

	if (file)
		fclose(file);
	line[strcspn(line, "\n")] = '\0';
	return found ? line : NULL;
}

static bool reads(const char *path, const char *text)
{
	return !strcmp(first_line(path) ?: "", text);
}

struct finding check_privileges(const struct machine *machine)
{
	if (!machine->privileged)
		return FINDING(FAILED, "not root: watching needs CAP_SYS_ADMIN, outside any user namespace\n"
			       "  use sudo; reading a recording with -i needs no privilege");
	if (!machine->loaded && !has_privilege(CAP_SYS_MODULE))
		return FINDING(FAILED, "no CAP_SYS_MODULE, so the module cannot be loaded from here\n"
			       "  have the host's root run 'modprobe systrace watch=none'");
	if (!machine->loaded && reads("/proc/sys/kernel/modules_disabled", "1"))
		return FINDING(FAILED, "kernel.modules_disabled forbids loading until the next boot\n"
			       "  name systrace in /etc/modules-load.d/, and reboot");
	return FINDING(OK, "enough to %s the module", machine->loaded ? "use" : "load and use");
}

struct finding check_secure_boot(const struct machine *machine)
{
	unsigned char variable[5] = {};	/* four bytes of attributes, then the value */
	FILE *file = fopen(SECURE_BOOT_PATH, "re");
	bool known = file && fread(variable, sizeof(variable), 1, file) == 1;

	if (file)
		fclose(file);
	if (!known)
		return FINDING(OK, "%s", access("/sys/firmware/efi", F_OK) ? "off: not an EFI boot" :
									   "not reported by the firmware");
	if (!variable[4])
		return FINDING(OK, "off");
	return FINDING(NOTE, "on, so the module must be signed with a key that the machine trusts\n"
		       "  DKMS signs it; once, run " ENROL);
}

/* The mode in brackets, as in "none [integrity] confidentiality"; NULL if there is none. */
static const char *lockdown_mode(void)
{
	const char *line = first_line("/sys/kernel/security/lockdown") ?: "";

	if (strstr(line, "[integrity]"))
		return "integrity";
	return strstr(line, "[confidentiality]") ? "confidentiality" : NULL;
}

struct finding check_lockdown(const struct machine *machine)
{
	const char *mode = lockdown_mode();

	if (!mode)
		return FINDING(OK, "%s", first_line("/sys/kernel/security/lockdown") ?
			       "off" : "not reported: no lockdown, or securityfs is not mounted");
	if (!strcmp(mode, "confidentiality"))
		return FINDING(FAILED, "confidentiality mode, in which the module shows nothing\n"
			       "  boot with lockdown=integrity, or without lockdown=");
	return FINDING(NOTE, "integrity mode, in which only signed modules load\n"
		       "  sign the module, or boot without lockdown= and Secure Boot");
}

struct finding check_signing(const struct machine *machine)
{
	bool required = lockdown_mode() || reads("/sys/module/module/parameters/sig_enforce", "Y");

	if (!required)
		return FINDING(OK, "not required");
	if (machine->loaded)
		return FINDING(OK, "required, and the module is loaded");
	if (machine->module_error)
		return FINDING(NOTE, "required\n  install systrace-dkms, which signs it; then run " ENROL);
	if (machine->module.has_signature)
		return FINDING(NOTE, "required, and the module is signed\n  if its key is refused, run " ENROL);
	return FINDING(FAILED, "required, but the module is not signed\n"
		       "  install systrace-dkms, which signs it; then run " ENROL);
}
