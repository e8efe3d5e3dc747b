// SPDX-License-Identifier: GPL-2.0
// The flame graph, with callers on top. A frame is striped by the buckets of all the time under it.

const FLAME_ROW = 20, FLAME_LEAST = 1 / 600;		// of the width
const FLAME_BUCKETS = data.buckets.length - 1;		// without "unknown"
const flames = { nodes: [], top: null };

// Sums the cells of the chosen view. A parent comes before its children.
function weighFlames() {
	const view = +$("flame-path").checked;
	// All of a command's path is what its end waited for.
	const withIdle = ranksIdle() || (view && data.of_command);

	for (const node of flames.nodes) {
		node.buckets = Array(FLAME_BUCKETS).fill(0);
		for (let i = 0; i < node.cells.length; i += 2) {
			const kind = Math.floor(node.cells[i] / FLAME_BUCKETS);

			if (kind >> 1 === view && (withIdle || !(kind & 1)))
				node.buckets[node.cells[i] % FLAME_BUCKETS] += node.cells[i + 1];
		}
		node.self = sum(node.buckets);
	}
	for (const node of flames.nodes.toReversed()) {
		node.ns = sum(node.buckets);
		node.buckets.forEach((ns, bucket) => node.parent && (node.parent.buckets[bucket] += ns));
	}
	while (flames.top.parent && !flames.top.ns)
		flames.top = flames.top.parent;
}

function stripes({ buckets, ns }) {
	let before = 0;

	return `linear-gradient(to right, ${buckets.flatMap((part, bucket) => part ? [
		`color-mix(in srgb, var(--${data.buckets[bucket]}) 55%, var(--card)) ${percent(before, ns)} ${percent(before += part, ns)}`,
	] : []).join(", ")})`;
}

function flameButton(node, className, left, width) {
	const frame = button(`flame ${className}`, () => zoomFlames(node), node.name);
	const parts = node.buckets.flatMap((ns, bucket) => ns ? [`${data.buckets[bucket]} ${duration(ns)}`] : []);

	frame.title = `${node.name}\n${duration(node.ns)}, ${percent(node.ns, flames.nodes[0].ns)}; ` +
		      `${duration(node.self)} its own\n${parts.join(", ")}`;
	Object.assign(frame.style, {
		left: `${100 * left}%`, width: `${100 * width}%`, top: `${node.depth * FLAME_ROW}px`, background: stripes(node),
	});
	return frame;
}

// Marks the nodes whose names have the text, and returns their time. Time under two of them counts once.
function matchFlames(text) {
	let ns = 0;

	for (const node of flames.nodes) {
		node.matched = !!text && node.name.toLowerCase().includes(text);
		node.within = node.matched || !!node.parent?.within;
		ns += node.within ? node.self : 0;
	}
	return ns;
}

function showFlames() {
	if (!data.flames)
		return;
	weighFlames();

	const text = $("flame-search").value.trim().toLowerCase(), matchedNs = matchFlames(text), whole = flames.top.ns;
	const sheet = element("div", ""), left = whole ? [[flames.top, 0]] : [];
	let deepest = 0;

	for (let node = flames.top.parent; node; node = node.parent)
		sheet.prepend(flameButton(node, "above", 0, 1));
	while (left.length) {
		let [node, at] = left.pop();

		node.button = flameButton(node, node.matched ? "matched" : text ? "unmatched" : "", at / whole, node.ns / whole);
		sheet.append(node.button);
		deepest = Math.max(deepest, node.depth);
		left.push(...node.children.filter(child => child.ns >= whole * FLAME_LEAST).sort((a, b) => b.ns - a.ns)
			.map(child => [child, (at += child.ns) - child.ns]).reverse());
	}
	sheet.style.height = `${(deepest + 1) * FLAME_ROW}px`;
	$("flame-graph").replaceChildren(whole ? sheet : "No time but idle waits.");
	$("flame-matches").textContent = text && `${duration(matchedNs)} matches, ${percent(matchedNs, flames.nodes[0].ns)}`;
}

function zoomFlames(node) {
	flames.top = node;
	showFlames();
	flames.top.button?.focus();
}

function startFlames() {
	if (!data.flames)
		return;

	const { names, nodes, rate_hz, samples, wait_stacks, cut } = data.flames;

	for (const [above, name, ...cells] of nodes) {
		const parent = flames.nodes[above];

		flames.nodes.push({ parent, name: names[name], cells, children: [], depth: parent ? parent.depth + 1 : 0 });
		parent?.children.push(flames.nodes.at(-1));
	}
	flames.top = flames.nodes[0];
	$("flames").hidden = false;
	$("flame-note").textContent = (rate_hz ? `${counted(samples, "sample")} of running time, at ${rate_hz} Hz` :
		"Running time has no stacks, as perf events were not available") + `; ${counted(wait_stacks, "stack")} of waits. ` +
		(cut ? `To keep the page small, ${counted(cut, "stack")} lost inner frames. ` : "") +
		"Click a frame to zoom, and to see frames too narrow to draw.";
	$("flame-search").addEventListener("input", showFlames);
	$("flame-path").addEventListener("change", showFlames);
	$("flame-reset").addEventListener("click", () => zoomFlames(flames.nodes[0]));
}
