// SPDX-License-Identifier: GPL-2.0
// What there is to say of the selected process, pool or thread.

const USUAL_FILES = 5;

function identityOf(row) {
	const { process } = row.owner, many = row.threads.length > 1;

	if (row.kind === "process")
		return [
			["Pid", `${process.pid}` + (many ? `, with ${count(row.threads.length)} threads` : "")],
			["Program", process.exe],
			["Directory", process.cwd],
			["Outcome", process.outcome],
			["Peak memory", process.max_rss_kb && bytes(process.max_rss_kb * 1024)],
			["Page faults", "min_flt" in process && `${count(process.min_flt)} minor, ${count(process.maj_flt)} major`],
		];
	return [
		many ? ["Threads", count(row.threads.length)] : ["Tid", `${row.id}`],
		["Process", button("", () => goTo(row.owner), `${row.owner.label} (${process.pid})`)],
	];
}

function showDetails(row) {
	const time = row.threads.reduce(addThread, noTime());
	// Of what did hardly anything but wait for work, that is the answer.
	const { ns, apart } = setApart(time, ranksIdle() || sum(time.idle) > sum(time.ns) * 0.95, row.process?.buckets);
	const onPath = row.process?.path_ns ?? sum(row.threads.map(thread => thread.path_ns));

	$("details").hidden = false;
	$("details-command").textContent = row.process?.command ?? row.label;
	fillFacts($("details-facts"), [
		...identityOf(row),
		["Container", placesOf(row, "container").join(", ")],
		["Cgroup", placesOf(row, "cgroup").join(", ")],
		["Lifetime", `${duration(row.end - row.begin)}, from ${instant(row.begin)}`],
		["On the critical path", `${duration(onPath)} (${percent(onPath, wall)})`],
	]);
	$("details-time").replaceChildren(element("table", "",
		element("tr", "", element("th", "", row.threads.length > 1 ? "Time of its threads" : "Its time")),
		...ns.flatMap((part, bucket) =>
			part ? [element("tr", "", bucketCell(bucket), ...gaugeCells(bucket, part, sum(ns)))] : [])));
	$("details-apart").textContent = apart;
	showTable($("details-files"), [{ key: "name", title: "Its files and peers", wide: tailElement }, ...IO_COLUMNS],
		  filesAmong(row.files ?? []), { key: "blocked_ns", limit: USUAL_FILES, open: goToFile });
}
