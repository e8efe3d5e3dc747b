// SPDX-License-Identifier: GPL-2.0
/* What a reader must know of a report's stacks: their rate and number, and each thing that they lack, with its cure. */
#include <ctype.h>

#include "stacks.h"

#define USUAL_GAPS 3

/* Frames of one kind, in one file, that have no name. */
struct gap {
	const struct st_frame *frame;
	uint64_t frames;	/* of distinct stacks */
	uint64_t ns;		/* of the stacks that have any */
	const struct st_weight *last;
};

struct review {
	ST_ARRAY(struct gap) gaps;
	uint64_t all_ns, stackless_ns, run_samples, wait_samples;
	const char *interpreter;
	bool with_running;
};

static const struct {
	const char *key, *words, *cure;
} kinds[ST_FRAME_KINDS] = {
	[ST_FRAME_FILE] = { "stripped", "No symbol in", "install its debug package" },
	[ST_FRAME_GONE] = { "unreadable", "Could not read",
			    "keep it in place during the run, or set SYSTRACE_SYMFS to a copy" },
	[ST_FRAME_JIT] = { "compiled", "Compiled code that no perf-PID.map names",
			   "give node --perf-basic-prof, or java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit" },
	[ST_FRAME_KERNEL] = { "kernel", "No symbol in the kernel", "set kernel.kptr_restrict below 2" },
	[ST_FRAME_UNMAPPED] = { "unmapped", "In no known mapping", "allow perf events, or watch for longer" },
	[ST_FRAME_CUT] = { "cut", "Callers beyond the copied stack", "give a larger --stack-size" },
	[ST_FRAME_BROKEN] = { "not_unwound", "Callers that could not be unwound",
			      "build with unwind tables or frame pointers; for java, give -XX:+PreserveFramePointer" },
};

static bool is_interpreter(const char *file)
{
	static const char *const names[] = { "python", "ruby", "perl", "php", "lua", "bash", "dash", "zsh", "tcl" };
	const char *name = basename(file);

	name += strncmp(name, "lib", 3) ? 0 : 3;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strncmp(name, names[i], strlen(names[i])) && !isalpha((unsigned char)name[strlen(names[i])]))
			return true;
	return false;
}

static void review_weight(struct review *review, const struct st_stacks *stacks, const struct st_weight *weight)
{
	review->all_ns += weight->ns;
	review->with_running |= weight->crew->reason == ST_REASON_ONCPU && stacks->sampling.rate_hz;
	review->stackless_ns += weight->stack ? 0 : weight->ns;
	st_stack_for_each(at, stacks, weight->stack) {
		const struct st_frame *frame = st_stack_frame(stacks, at);
		struct gap *gap = &review->gaps.items[frame->function];

		gap->frame = frame;
		gap->frames++;
		gap->ns += gap->last == weight ? 0 : weight->ns;
		gap->last = weight;
	}
}

static int by_time(const void *left, const void *right)
{
	const struct gap *a = left, *b = right;

	return ST_COMPARE(b->ns, a->ns) ?: ST_COMPARE(a->frame->function, b->frame->function);
}

/* Until now there is one for each function, named or not. */
static void keep_gaps(struct review *review)
{
	uint64_t most_ns = review->all_ns / 10;
	size_t kept = 0;

	st_array_for_each(gap, &review->gaps) {
		if (!gap->frame)
			continue;
		if (gap->ns > most_ns && gap->frame->file && is_interpreter(gap->frame->file)) {
			most_ns = gap->ns;
			review->interpreter = basename(gap->frame->file);
		}
		if (!gap->frame->symbol)
			review->gaps.items[kept++] = *gap;
	}
	review->gaps.count = kept;
	st_array_sort(&review->gaps, by_time);
}

static void print_text(struct output *out, const struct st_rec_sampling *sampling, const struct review *review)
{
	FILE *file = out->file;

	output_heading(out, "How this was sampled");
	if (review->with_running && sampling->error)
		fprintf(file, "  Running time has no stacks: perf events were not available (%s).\n", strerror((int)sampling->error));
	else if (review->with_running)
		fprintf(file, "  Running: %s sample%s, at %u Hz.\n", human_count(review->run_samples).text,
			review->run_samples == 1 ? "" : "s", sampling->rate_hz);
	fprintf(file, "  Waiting: %s stack%s, one for each wait of %s or more and a share of the shorter ones.\n",
		human_count(review->wait_samples).text, review->wait_samples == 1 ? "" : "s", human_time(sampling->wait_period_ns).text);
	if (review->stackless_ns)
		fprintf(file, "  %s (%s) has no stack: too short for a sample, or in a kernel or dying thread.\n",
			human_time(review->stackless_ns).text, human_share(review->stackless_ns, review->all_ns).text);
	if (review->interpreter)
		fprintf(file, "  %s is an interpreter: these are its own functions, not the script's.\n", safe(review->interpreter));
	for (size_t i = 0; i < review->gaps.count && i < USUAL_GAPS; i++) {
		const struct gap *gap = &review->gaps.items[i];

		fprintf(file, "  %s%s%s: %s frame%s, in %s of the time.\n    To cure that, %s.\n", kinds[gap->frame->kind].words,
			gap->frame->file ? " " : "", safe(gap->frame->file ? basename(gap->frame->file) : ""),
			human_count(gap->frames).text, gap->frames == 1 ? "" : "s", human_share(gap->ns, review->all_ns).text,
			kinds[gap->frame->kind].cure);
	}
	if (review->gaps.count > USUAL_GAPS)
		fprintf(file, "  And %s more of these; --json has them all.\n",
			human_count(review->gaps.count - USUAL_GAPS).text);
}

static void print_json(struct json *json, const struct st_rec_sampling *sampling, const struct review *review)
{
	json_begin_object(json, "sampling");
	json_uint(json, "rate_hz", sampling->error ? 0 : sampling->rate_hz);
	json_text(json, "perf_error", sampling->error ? strerror((int)sampling->error) : NULL);
	json_uint(json, "samples", review->run_samples);
	json_uint(json, "wait_period_ns", sampling->wait_period_ns);
	json_uint(json, "wait_stacks", review->wait_samples);
	json_uint(json, "no_stack_ns", review->stackless_ns);
	json_text(json, "interpreter", review->interpreter);
	json_begin_array(json, "unnamed");
	st_array_for_each(gap, &review->gaps) {
		json_begin_object(json, NULL);
		json_text(json, "cause", kinds[gap->frame->kind].key);
		json_text(json, "file", gap->frame->file);
		json_uint(json, "frames", gap->frames);
		json_uint(json, "ns", gap->ns);
		json_text(json, "cure", kinds[gap->frame->kind].cure);
		json_end(json);
	}
	json_end(json);
	json_end(json);
}

void sampling_print(struct output *out, const struct st_profile *profile, bool with_idle)
{
	const struct st_stacks *stacks = profile->stacks;
	struct review review = { .run_samples = profile->run_samples, .wait_samples = profile->wait_samples };

	if (!stacks || !stacks->sampling.wait_period_ns)
		return;
	must(st_array_extend(&review.gaps, stacks->functions.count));
	st_array_for_each(weight, &profile->weights)
		if (with_idle || !weight->crew->idle || out->format != FORMAT_TEXT)
			review_weight(&review, stacks, weight);
	keep_gaps(&review);
	if (out->format == FORMAT_JSON)
		print_json(output_json(out), &stacks->sampling, &review);
	else if (out->format == FORMAT_TEXT)
		print_text(out, &stacks->sampling, &review);
	st_array_free(&review.gaps);
}
