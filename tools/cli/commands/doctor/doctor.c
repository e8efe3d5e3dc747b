// SPDX-License-Identifier: GPL-2.0
/* systrace doctor: the list of checks, and those of the module itself. */
#include "doctor.h"

#include <linux/capability.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "commands/command.h"
#include "print/blind.h"
#include "print/output.h"
#include "session/explain.h"

static struct finding check_module(const struct machine *machine)
{
	const struct st_module *module = &machine->module;

	if (!machine->module_error)
		return FINDING(OK, "%s (%s)", safe(module->path),
			       machine->loaded ? "loaded" : "loaded when needed");
	if (machine->loaded)
		return FINDING(NOTE, "loaded, but its file was not found\n"
			       "  'sudo make install' lets systrace load it when needed");
	return (struct finding){ VERDICT_FAILED, explain_module(machine->module_error, module) };
}

static struct finding check_versions(const struct machine *machine)
{
	const char *version = first_line("/sys/module/" ST_MODULE_NAME "/version") ?:
			      machine->module.version;

	if (!*version)
		return FINDING(NOTE, "the program is " SYSTRACE_VERSION "; the module's is not known");
	if (!strcmp(version, SYSTRACE_VERSION))
		return FINDING(OK, "the program and the module are both " SYSTRACE_VERSION);
	return FINDING(NOTE, "the program is " SYSTRACE_VERSION ", but the module is %s\n"
		       "  install both from one source, then run 'sudo rmmod systrace'", safe(version));
}

/* Starts a real watch, as a command would, and closes it. */
static struct finding check_watch(const struct machine *machine)
{
	int32_t self = getpid();
	const struct st_config config = {
		.scope = ST_SCOPE_PIDS, .collect = ST_COLLECT_TIME | ST_COLLECT_CALLS,
		.pids = (uintptr_t)&self, .pid_count = 1,
	};
	struct st_module module;
	struct st_device watch;
	struct st_rec_summary summary = {};
	struct finding finding;
	char *blind;
	int err = st_device_open(&watch, &module);

	if (err)
		return (struct finding){ VERDICT_FAILED, explain_module(err, &module) };
	err = st_device_start(&watch, &config) ?: st_device_summary(&watch, &summary);
	st_device_close(&watch);
	if (err)
		return FINDING(FAILED, "cannot start one: %s\n  'dmesg | tail' may say why", strerror(-err));
	if (!(watch.info.features & ST_FEATURE_MAX_HOLD))
		return FINDING(NOTE, "works, but the loaded module is older than this program, and cannot bound a hold\n"
			       "  run 'rmmod systrace', so that the new one is loaded");
	blind = blind_describe(summary.blind, "; ");
	finding = blind ? FINDING(NOTE, "works, but on this kernel %s\n  reports say so where it matters; a newer kernel may show more",
				  blind) : FINDING(OK, "works");
	free(blind);
	return finding;
}

static const struct {
	const char *key;
	struct finding (*check)(const struct machine *machine);
} checks[] = {
	{ "kernel", check_kernel },
	{ "config", check_config },
	{ "headers", check_headers },
	{ "debugfs", check_debugfs },
	{ "privileges", check_privileges },
	{ "secure boot", check_secure_boot },
	{ "lockdown", check_lockdown },
	{ "signing", check_signing },
	{ "module", check_module },
	{ "versions", check_versions },
	{ "watch", check_watch },
};

static void print_finding(struct output *out, const char *key, struct finding finding)
{
	static const char *const names[] = { "ok", "note", "failed" };
	static const enum colour colours[] = { COLOUR_GOOD, COLOUR_WARN, COLOUR_BAD };
	char *cure = strstr(finding.text, "\n  ");
	struct json *json;

	if (cure) {
		*cure = '\0';
		cure += strlen("\n  ");
	}
	if (out->format == FORMAT_TEXT) {
		fprintf(out->file, "%s%-6s%s  %-11s  %s\n", output_colour(out, colours[finding.verdict]),
			names[finding.verdict], output_colour(out, COLOUR_NONE), key, finding.text);
		if (cure)
			fprintf(out->file, "%21s-> %s\n", "", cure);
		return;
	}
	json = output_json(out);
	json_begin_object(json, NULL);
	json_text(json, "check", key);
	json_text(json, "status", names[finding.verdict]);
	json_text(json, "text", finding.text);
	json_text(json, "cure", cure);
	json_end(json);
}

static unsigned int examine(struct output *out)
{
	struct machine machine = {
		.loaded = !access("/sys/module/" ST_MODULE_NAME, F_OK),
		.privileged = has_privilege(CAP_SYS_ADMIN),
	};
	unsigned int failures = 0;

	uname(&machine.kernel);
	machine.module_error = st_module_find(&machine.module);
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		struct finding seen = checks[i].check == check_watch && failures ?
			FINDING(NOTE, "not tried, because of the failures above") :
			checks[i].check(&machine);

		failures += seen.verdict == VERDICT_FAILED;
		print_finding(out, checks[i].key, seen);
		free(seen.text);
	}
	return failures;
}

static int run(int argc, char **argv)
{
	struct systrace_totals envelope = {};
	struct options options;
	unsigned int failures;
	struct output out;
	struct timespec now;

	options_begin(&options, &doctor_command, argc, argv);
	options_next(&options);
	output_open(&out, options.output, options.format, 0);
	output_begin(&out);
	if (out.format == FORMAT_JSON) {
		clock_gettime(CLOCK_REALTIME, &now);
		envelope.begin_realtime = now.tv_sec * NS_PER_S + now.tv_nsec;
		out.totals = &envelope;
		json_begin_array(output_json(&out), "checks");
	}
	failures = examine(&out);
	if (out.format == FORMAT_TEXT && failures)
		fprintf(out.file, "\nsystrace cannot watch here: %u check%s failed.\n", failures,
			failures == 1 ? "" : "s");
	else if (out.format == FORMAT_TEXT)
		fputs("\nsystrace works here.\n", out.file);
	output_close(&out);
	return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "Why does it not work on this machine?",
	.description =
		"Checks the kernel, privileges, module signing and versions, and prints the cure\n"
		"for each failure. If all pass it starts a watch, loading the module for that\n"
		"moment if need be. Exits 1 if a check failed.\n",
	.examples = "sudo systrace doctor\n",
	.takes = TAKES_OUTPUT | TAKES_JSON,
	.run = run,
};
