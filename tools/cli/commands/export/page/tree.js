// SPDX-License-Identifier: GPL-2.0
// The searchable tree beside the timeline.

// A filter has folds of its own, so that it begins with every match in sight and leaves the tree as it was.
const folds = { plain: new Set(), filtered: new Set() };
const filtering = () => $("search").value.trim() !== "" || $("only-path").checked;
const folded = () => filtering() ? folds.filtered : folds.plain;

function treeRow(row) {
	const arrow = !row.foldable ? "" : folded().has(row) ? "\u25b8" : "\u25be";
	const entry = element("div", "entry", element("span", "fold", arrow), nameElement("span", row.label),
			      element("span", "muted id", `${row.id}`), element("span", "muted number", duration(row.end - row.begin)));
	const node = element("div", "", entry);

	entry.classList.toggle("critical", row.critical);
	entry.classList.toggle("context", !row.matches);
	entry.classList.toggle("thread", row.kind !== "process");
	entry.style.paddingLeft = 8 + Math.min(row.depth, 12) * 12 + "px";
	node.setAttribute("role", "treeitem");
	node.setAttribute("aria-level", row.depth + 1);
	if (row.foldable)
		node.setAttribute("aria-expanded", !folded().has(row));
	return node;
}

const tree = new VirtualList($("tree"), treeRow, select, redraw);

function layOutTree() {
	const closed = folded(), shown = [];

	for (const row of allRows) {
		const { parent } = row, inSight = row.wanted && (!parent || (parent.index >= 0 && !closed.has(parent)));

		row.index = inSight ? shown.push(row) - 1 : -1;
		row.showsThreads = false;
		if (inSight && row.kind !== "process")
			parent.showsThreads = true;
		// The path is drawn through what a row is folded into, but not through what a filter left.
		row.shownAs = inSight || !parent || (!row.wanted && row.kind === "process") ? row : parent.shownAs;
	}
	hideTip();
	tree.setItems(shown);
}

function countMatches() {
	const tasksOf = some => new Set(some.map(thread => thread.task ?? thread)).size;
	const processes = processRows.filter(Boolean), all = threads.filter(Boolean);

	return `${count(processes.filter(row => row.matches).length)} of ${counted(processes.length, "process", "processes")}, ` +
		`${count(tasksOf(all.filter(thread => thread.row.matches)))} of ${counted(tasksOf(all), "thread")}`;
}

// A match is shown under its ancestors.
function filterTree() {
	const words = $("search").value.toLowerCase().split(/\s+/).filter(Boolean), onlyPath = $("only-path").checked;

	for (const row of allRows) {
		row.wanted = row.matches = (!onlyPath || row.critical) && words.every(word => row.words.includes(word));
		row.foldable = false;
	}
	for (let i = allRows.length; i--;)
		if (allRows[i].wanted && allRows[i].parent)
			allRows[i].parent.wanted = allRows[i].parent.foldable = true;
	folds.filtered.clear();
	$("matches").textContent = filtering() ? countMatches() : "";
	$("tree").scrollTop = 0;
	layOutTree();
}

function select(row) {
	if (!row)
		return;
	if (!row.wanted) {
		$("search").value = "";
		$("only-path").checked = false;
		filterTree();
	}
	if (row.index < 0) {
		for (let above = row.parent; above; above = above.parent)
			folded().delete(above);
		layOutTree();
	}
	showDetails(row);
	tree.select(row, $("details"));
}

// From elsewhere on the page. The keys then go on from that row.
function goTo(row) {
	select(row);
	$("tree").focus({ preventScroll: true });
}

function toggleFold(row) {
	if (!folded().delete(row))
		folded().add(row);
	layOutTree();
}

function frame(row) {
	const width = row.end - row.begin;

	setView(row.begin - width * 0.05, width * 1.1);
}

const ROW_KEYS = {
	ArrowLeft: row => row.foldable && !folded().has(row) ? toggleFold(row) : select(row.parent),
	ArrowRight: row => row.foldable && (folded().has(row) ? toggleFold(row) : select(tree.items[row.index + 1])),
	Enter: frame,
};
const VIEW_KEYS = { w: () => zoom(0.7), s: () => zoom(1 / 0.7), a: () => pan(-0.15), d: () => pan(0.15) };

function onKey(event) {
	if (event.ctrlKey || event.metaKey || event.altKey || event.target.type === "search")
		return;
	if (VIEW_KEYS[event.key.toLowerCase()])
		VIEW_KEYS[event.key.toLowerCase()]();
	else if (ROW_KEYS[event.key] && event.target === $("tree") && tree.selected?.index >= 0)
		ROW_KEYS[event.key](tree.selected);
	else
		return;
	event.preventDefault();
}

function startTree() {
	listenToPointer($("tree"), event => tree.itemAt(event), event => {
		const row = tree.itemAt(event);

		if (row?.foldable && event.target.classList.contains("fold"))
			return toggleFold(row);
		select(row);
		return row && (() => frame(row));
	});
	listenToPointer($("overview"), () => null, event => {
		const around = fractionAt(event);

		if (path.length)
			select(threads[path.field(path.find(timeAt(event)), 2)]?.row);
		return () => {
			zoom(0.25, around);
			$("overview").scrollIntoView({ block: "nearest" });
		};
	});
	document.addEventListener("keydown", onKey);
	$("search").addEventListener("input", filterTree);
	$("only-path").addEventListener("change", filterTree);
	$("zoom-in").addEventListener("click", () => zoom(0.5));
	$("zoom-out").addEventListener("click", () => zoom(2));
	$("zoom-all").addEventListener("click", () => setView(0, wall));
	// Pools and brief subtrees begin folded, so that the first screen shows the shape of the run.
	for (const row of allRows.length > 30 ? allRows.slice().reverse() : []) {
		row.lastEnd = row.children.reduce((last, child) => Math.max(last, child.lastEnd), row.end);
		if (row.kind === "pool" || (row.depth > 0 && row.lastEnd - row.begin < wall / 20))
			folds.plain.add(row);
	}
	filterTree();
}
