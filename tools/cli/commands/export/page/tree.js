// SPDX-License-Identifier: GPL-2.0
// The searchable tree beside the timeline, and the details of the selected process.

let selected = null;
const filtering = () => $("search").value.trim() !== "" || $("only-path").checked;

function treeRow(row) {
	const arrow = !row.children.length || filtering() ? "" : row.folded ? "\u25b8" : "\u25be";
	const entry = element("div", "entry", element("span", "fold", arrow), nameElement("span", row.label),
			      element("span", "muted", duration(row.end - row.begin)));
	const node = element("div", row === selected ? "selected" : "", entry);

	entry.classList.toggle("critical", Boolean(row.critical));
	entry.classList.toggle("context", !row.matches);
	entry.style.paddingLeft = 8 + Math.min(row.depth, 16) * 12 + "px";
	node.setAttribute("role", "treeitem");
	node.setAttribute("aria-level", row.depth + 1);
	node.setAttribute("aria-selected", row === selected);
	return node;
}

const tree = new VirtualList($("tree"), treeRow, redraw);

// A match is shown under its ancestors, folded or not.
function filterTree() {
	const words = $("search").value.toLowerCase().split(/\s+/).filter(Boolean);
	const onlyPath = $("only-path").checked, filtered = filtering(), shown = [];
	let matches = 0;

	for (const row of allRows) {
		row.matches = (!onlyPath || row.critical) && words.every(word => row.words.includes(word));
		row.wanted = row.matches;
		matches += row.matches && row === row.owner ? 1 : 0;
	}
	for (let i = allRows.length; i--;)
		if (allRows[i].wanted && allRows[i].parent)
			allRows[i].parent.wanted = true;
	for (const row of allRows) {
		const open = !row.parent || (row.parent.index >= 0 && (filtered || !row.parent.folded));

		row.index = row.wanted && open ? shown.push(row) - 1 : -1;
		row.shownAs = open || filtered ? row : row.parent.shownAs;
	}
	$("matches").textContent = filtered ? `${count(matches)} of ${count(processRows.length)}` : "";
	tree.setItems(shown);
}

function showDetails({ process, threads, files }) {
	const total = sum(process.buckets), cost = file => file.io_ns + file.wait_ns;

	$("details").hidden = false;
	$("details-command").textContent = process.command;
	fillFacts($("details-facts"), [
		["Pid", `${process.pid}` + (threads.length > 1 ? `, with ${count(threads.length)} threads` : "")],
		["Program", process.exe],
		["Directory", process.cwd],
		["Lifetime", `${duration(process.end_ns - process.begin_ns)}, from ${duration(process.begin_ns)}`],
		["Outcome", process.outcome],
		["On the critical path", `${duration(process.path_ns)} (${percent(process.path_ns, wall)})`],
		["Peak memory", process.max_rss_kb && bytes(process.max_rss_kb * 1024)],
		["Page faults", `${count(process.min_flt)} minor, ${count(process.maj_flt)} major`],
	]);
	$("details-buckets").replaceChildren(...process.buckets.flatMap((ns, bucket) =>
		ns > 0 ? [element("tr", "", bucketCell(bucket), ...gaugeCells(bucket, ns, total))] : []));
	$("details-files").replaceChildren(...files.sort((a, b) => cost(b) - cost(a)).slice(0, 7).map(file =>
		element("tr", "", nameElement("td", file.name),
			element("td", "number muted", bytes(file.read_bytes + file.write_bytes)),
			element("td", "number", duration(Math.max(file.io_ns, file.wait_ns))))));
}

function select(row) {
	if (!row)
		return;
	if (row.index < 0) {
		$("search").value = "";
		$("only-path").checked = false;
		for (let above = row.parent; above; above = above.parent)
			above.folded = false;
		filterTree();
	}
	selected = row;
	showDetails(row.owner);
	tree.reveal(row);
}

function fold(row, folded) {
	if (row)
		row.folded = folded;
	filterTree();
}

function frame(row) {
	const width = row.end - row.begin;

	setView(row.begin - width * 0.05, width * 1.1);
}

const KEYS = {
	ArrowDown: () => select(tree.items[(selected?.index ?? -1) + 1]),
	ArrowUp: () => select(tree.items[(selected?.index ?? 1) - 1]),
	ArrowLeft: () => fold(selected, true),
	ArrowRight: () => fold(selected, false),
	Enter: () => selected && frame(selected),
	w: () => zoom(0.7),
	s: () => zoom(1 / 0.7),
	a: () => pan(-0.15),
	d: () => pan(0.15),
};

function startTree() {
	listenToPointer($("tree"), event => tree.itemAt(event), (event, twice) => {
		const row = tree.itemAt(event);

		if (row && event.target.classList.contains("fold"))
			fold(row, !row.folded);
		else if (row && twice)
			frame(row);
		else
			select(row);
	});
	listenToPointer($("overview"), () => null, (event, twice) => {
		if (twice)
			zoom(0.25, fractionAt(event));
		else if (path.length)
			select(threadRows[path.field(path.find(view.from + fractionAt(event) * (view.to - view.from)), 2)]);
	});
	document.addEventListener("keydown", event => {
		const anywhere = event.key.length === 1 && event.target.type !== "search";

		if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey)
			return;
		if (anywhere || event.target === $("tree")) {
			KEYS[event.key]();
			event.preventDefault();
		}
	});
	$("search").addEventListener("input", filterTree);
	$("only-path").addEventListener("change", filterTree);
	$("zoom-in").addEventListener("click", () => zoom(0.5));
	$("zoom-out").addEventListener("click", () => zoom(2));
	$("zoom-all").addEventListener("click", () => setView(0, wall));
	// Brief subtrees begin folded, so that the first screen shows the shape of the run.
	for (const row of allRows)
		row.folded = allRows.length > 30 && row.depth > 0 && row.end - row.begin < wall / 20;
	filterTree();
}
