// SPDX-License-Identifier: GPL-2.0
// The head of the page, and the start of everything.

const BUCKET_TITLES = {
	oncpu: "On CPU", ulock: "User locks", uwait: "User waits", klock: "Kernel locks", kwait: "Kernel waits",
	net: "Network", disk: "Disk", faults: "Page faults", unknown: "Unknown",
};
const bucketTitle = bucket => BUCKET_TITLES[data.buckets[bucket]] ?? data.buckets[bucket];
const bucketCell = bucket => element("td", "", painted("swatch", bucket), bucketTitle(bucket));
const gaugeCells = (bucket, ns, whole) => [
	element("td", "gauge", meter([[bucket, ns]], whole)),
	element("td", ns ? "number" : "number muted", ns ? duration(ns) : "\u2013"),
];

function causeItem(cause) {
	const text = element("span", "label", cause.what, element("span", "name", cause.command));
	const item = element("li", "", element("span", "number strong", duration(cause.ns)),
			     element("span", "number muted", percent(cause.ns, wall)),
			     meter(cause.buckets.map((ns, bucket) => [bucket, ns]), wall), text);

	text.title = `${cause.what}\n${cause.command}`;
	item.addEventListener("click", () => {
		select(processRows[cause.process]);
		$("processes").scrollIntoView({ block: "nearest" });
	});
	return item;
}

function startSummary() {
	const totals = data.buckets.map((name, bucket) => sum(data.processes.map(p => p.buckets[bucket] ?? 0)));
	const used = data.buckets.map((name, bucket) => bucket).filter(bucket =>
		data.buckets[bucket] !== "unknown" || data.path_buckets[bucket]);

	document.title = `${data.command} \u2013 systrace`;
	$("command").textContent = $("command").title = data.command;
	fillFacts($("facts"), [
		["Wall time", duration(data.wall_ns)],
		["CPU time", duration(totals[0])],
		["Parallelism", (totals[0] / wall).toFixed(2) + "\u00d7"],
		["Processes", count(data.processes.length)],
		["Read", bytes(sum(data.files.map(file => file.read_bytes)))],
		["Written", bytes(sum(data.files.map(file => file.write_bytes)))],
		["Started", data.started.replace("T", " ").replace(/\.\d+/, "").replace("Z", " UTC")],
	]);
	$("warnings").append(...data.warnings.map(text => element("p", "warning", text)));
	if (data.resolution_ns)
		$("warnings").append(element("p", "warning", "To keep this page small, the timeline groups " +
			`states shorter than ${duration(data.resolution_ns)}. Their order is lost; totals are exact.`));
	$("causes").append(...data.causes.map(causeItem));
	$("buckets").tBodies[0].append(...used.map(bucket => element("tr", "", bucketCell(bucket),
		...gaugeCells(bucket, data.path_buckets[bucket], wall), ...gaugeCells(bucket, totals[bucket], sum(totals)))));
	$("legend").append(...used.map(bucket => element("span", "", painted("swatch", bucket), bucketTitle(bucket))),
			   element("span", "", element("span", "swatch path"), "Critical path"));
	$("peak").textContent = `Threads running and runnable (0 to ${peak})`;
}

readColours();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
	readColours();
	redraw();
});
startSummary();
startTree();
startFiles();
draw();
