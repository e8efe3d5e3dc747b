// SPDX-License-Identifier: GPL-2.0
// The head of the page, and the start of everything.

const USUAL_WAITS = 5;
const total = data.tasks.reduce(addTask, noTime()), cpuNs = inBuckets(total.ns)[0];
const usedBuckets = [...data.buckets.keys()].filter(bucket => data.buckets[bucket] !== "unknown" || data.path_buckets[bucket]);

function showBuckets() {
	const { ns, apart } = setApart(total, ranksIdle());

	$("buckets").tBodies[0].replaceChildren(...usedBuckets.map(bucket => element("tr", "", bucketCell(bucket),
		...gaugeCells(bucket, data.path_buckets[bucket], wall), ...gaugeCells(bucket, ns[bucket], sum(ns)))));
	$("set-apart").textContent = apart;
}

// As in "time": each that has a twentieth, with its share if there are several.
function reasonsOf(wait) {
	const times = new Map();

	for (const { reasons: packed } of wait.parts)
		for (let i = 0; i < packed.length; i += 2)
			times.set(packed[i], (times.get(packed[i]) ?? 0) + packed[i + 1]);

	const main = [...times].sort((a, b) => b[1] - a[1]).filter(([, ns], i) => !i || ns >= wait.wait_ns / 20);

	return main.map(([reason, ns]) => (reason ? reasons[reason].name : "") +
		(main.length > 1 ? ` ${Math.round(100 * ns / wait.wait_ns)}%` : "")).join(", ");
}

// The threads of one name, or of one pool, that waited most.
function mainWaiter(wait) {
	const pools = new Map();

	for (const { waiters } of wait.parts) {
		for (let i = 0; i < waiters.length; i += 4) {
			const [comm, name, wait_ns, idle_ns] = waiters.slice(i, i + 4);
			const pool = entryOf(pools, name, () => ({ name: comm, ns: 0 }));

			pool.name = pool.name === comm ? comm : name;
			pool.ns += blockedNs({ wait_ns, idle_ns });
		}
	}
	return [...pools.values()].sort((a, b) => b.ns - a.ns)[0]?.name ?? "";
}

function showWaits() {
	const waits = sumFiles(data.files.filter(file => file.waits), true).filter(wait => wait.wait_ns);
	const limit = Math.min(waits.filter(wait => wait.blocked_ns).length, USUAL_WAITS);

	for (const wait of waits)
		Object.assign(wait, { reason: reasonsOf(wait), comm: mainWaiter(wait) });
	$("waits-card").hidden = !waits.length;
	showTable($("waits"), [
		{ key: "blocked_ns", title: "Time", format: duration }, { key: "idle_ns", title: "Idle", format: duration },
		{ key: "waits", title: "Waits", format: count },
		{ key: "reason", title: "Reason" }, { key: "comm", title: "Mostly by" },
		{ key: "name", title: "On", wide: tailElement },
	], waits, { key: "blocked_ns", limit, open: wait => showUsers(wait, $("waits-card")) });
}

function showNeighbours() {
	const whole = sum(data.neighbours.map(neighbour => neighbour.ns));

	$("neighbours-card").hidden = !data.neighbours.length;
	showTable($("neighbours"), [
		{ key: "ns", title: "Time", format: duration }, { key: "share", title: "Share", format: ns => percent(ns, whole) },
		{ key: "comm", title: "Command" }, { key: "container", title: "Container" },
		{ key: "cgroup", title: "Cgroup", wide: tailElement },
	], data.neighbours.map(neighbour => ({ container: "", cgroup: "", share: neighbour.ns, ...neighbour })),
	{ key: "ns", limit: USUAL_WAITS });
}

function startSummary() {
	const more = data.overflowed ? "+" : "", moved = key => data.has_calls && bytes(sum(data.files.map(file => file[key] ?? 0)));

	document.title = `${data.command} \u2013 systrace`;
	$("command").textContent = $("command").title = data.command;
	fillFacts($("facts"), [
		["Wall time", duration(data.wall_ns)],
		["From", data.origin_ns && instant(0)],
		["CPU time", duration(cpuNs)],
		["CPUs busy", (cpuNs / wall).toFixed(2)],
		["Processes", count(data.process_count) + more],
		["Threads", count(data.tasks.length - data.overflowed) + more],
		["Read", moved("read_bytes")],
		["Written", moved("write_bytes")],
		["Started", data.started.replace("T", " ").replace(/\.\d+/, "").replace("Z", " UTC")],
	]);
	$("warnings").append(...data.warnings.map(text => element("p", "warning", text)));
	if (data.resolution_ns)
		$("warnings").append(element("p", "warning", "To keep this page small, the timeline groups " +
			`states shorter than ${duration(data.resolution_ns)}. Their order is lost; totals are exact.`));
	$("legend").append(...usedBuckets.map(bucket => element("span", "", painted("swatch", bucket), bucketTitle(bucket))),
			   element("span", "", element("span", "swatch thin"), "Thin: idle"),
			   element("span", "", element("span", "swatch path"), "Critical path"));
	$("peak").textContent = `Threads running and runnable (0 to ${peak})`;
	showNeighbours();
}

// All that depends on whether idle waits are set apart.
function showRankings() {
	showCauses();
	showBuckets();
	showWaits();
	showFiles();
	showFlames();
	if (tree.selected)
		showDetails(tree.selected);
	redraw();
}

$("idle").checked = data.ranks_idle;
$("idle").addEventListener("change", showRankings);
readColours();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
	readColours();
	redraw();
});
startSummary();
startPointer();
startTree();
startFiles();
startFlames();
showRankings();
draw();
