// The log viewer's controls. Only the well that is shown is unpacked.

const part = name => document.getElementById(`viewer-${name}`);
const plot = part("plot");
const CONFIG = {scrollZoom: true, displayModeBar: false, doubleClick: false, showTips: false};
const parsed = new Promise(resolve => addEventListener("DOMContentLoaded", resolve));
let well, tracks, intervals, range;

function padded(top, base) {
  const margin = 0.02 * (base - top) || 1;
  return [top - margin, base + margin];
}

function intervalsOf({along: {depth}, targets, zones}) {
  const ends = (depths, values) => [depths[values.findIndex(Number.isFinite)], depths[values.findLastIndex(Number.isFinite)]];
  const around = (name, depths) => {
    const known = depths.filter(Number.isFinite);
    return known.length ? [{name, range: padded(Math.min(...known), Math.max(...known))}] : [];
  };
  const cored = targets.flatMap(({plugs}) => ends(plugs.along.depth, plugs.values));
  const logged = zones.filter(zone => zone.base > depth[0] && zone.top < depth.at(-1));
  return [
    ...around("Predicted interval", targets.flatMap(target => ends(target.along.depth, target.quantiles[1]))),
    ...around("Cored interval", cored),
    ...around("Whole well", [depth[0] ?? 0, depth.at(-1), ...cored]),
    ...logged.flatMap(zone => around(zone.name + (zone.uncored ? " (no core)" : ""), [zone.top, zone.base])),
  ];
}

async function show(wanted, interval = -1) {
  if (wanted[0] < wanted[1]) range = wanted;
  part("interval").selectedIndex = interval;
  [part("top").value, part("base").value] = range.map(depth => Number(depth.toFixed(2)));
  const width = Math.max(part("frame").parentNode.clientWidth, leastWidth(tracks));
  part("frame").style.width = `${width}px`;
  const {data, layout} = figureOf(well, tracks, range, width, plot.clientHeight);
  await Plotly.react(plot, data, layout, CONFIG);
}

const showInterval = index => show(intervals[index].range, index);

async function openWell() {
  const index = part("well").selectedIndex;
  if (index) await parsed;
  const opened = await unpack(part(`data-${index}`).textContent);
  if (well && index !== part("well").selectedIndex) return;  // another was chosen meanwhile
  [well, tracks, intervals] = [opened, tracksOf(opened), intervalsOf(opened)];
  part("interval").replaceChildren(...intervals.map(({name}) => new Option(name)));
  part("about").textContent = `${well.about} ${well.netMeaning}`;
  await showInterval(0);
  plot.dataset.well = index;
}

function zoom(factor) {
  const middle = (range[0] + range[1]) / 2, half = factor * (range[1] - range[0]) / 2;
  show([middle - half, middle + half]);
}

function valuesAt(depth, pixel) {
  const rowOf = along => nearestRow(along.depth, depth, Math.max(along.step, 2 * pixel));
  const row = rowOf(well.along), withUnit = (value, unit) => `${digits(value)} ${Number.isNaN(value) ? "" : unit}`;
  const at = well.along.depth[row] ?? depth;
  const lines = [well.unit ? `${at.toFixed(2)} ${well.unit}` : `Row ${Math.round(at)}`];
  for (const zone of well.zones.filter(({top, base}) => top <= at && at < base)) {
    lines.push(zone.name + (zone.uncored ? " (no core in any training well)" : ""));
  }
  for (const curve of row < 0 ? [] : well.tracks.flat()) {
    lines.push(`${curve.name}: ${withUnit(curve.values[row], curve.unit)}${curve.faulty?.[row] ? " (faulty, left out)" : ""}`);
  }
  for (const {name, unit, along, quantiles, plugs} of well.targets) {
    const [low, middle, high] = quantiles.map(values => values[rowOf(along)]);
    if (Number.isFinite(middle)) lines.push(`${name}: ${withUnit(middle, unit)} (${digits(low)} to ${digits(high)})`);
    const plug = nearestRow(plugs.along.depth, depth, 4 * pixel);
    if (plug >= 0) {
      const value = (plugs.censored[plug] ? "below " : "") + withUnit(plugs.values[plug], unit);
      lines.push(`${name} of the plug at ${Number(plugs.along.depth[plug].toFixed(2))}: ${value}`);
    }
  }
  if (well.flag && row >= 0) lines.push(`Flag ${well.flag[row]}: ${FLAGS[well.flag[row]][0]}`);
  for (const [name, values] of [["Net", well.net], ["Pay", well.pay]]) {
    if (Number.isFinite(values?.[row])) lines.push(`${name}: ${Number(values[row].toFixed(2))}`);
  }
  return lines.join("\n");
}

function hover(event) {
  const box = plot.getBoundingClientRect(), x = event.clientX - box.left, y = event.clientY - box.top;
  const top = topMargin(tracks), bottom = box.height - MARGIN.b, values = part("values");
  values.hidden = part("cursor").hidden = event.type === "pointerleave" || y < top || y > bottom;
  if (values.hidden) return;
  const pixel = (range[1] - range[0]) / (bottom - top);
  values.textContent = valuesAt(range[0] + (y - top) * pixel, pixel);
  part("cursor").style.top = `${y}px`;
  values.style.left = `${x + values.offsetWidth + 20 < box.width ? x + 16 : x - values.offsetWidth - 16}px`;
  values.style.top = `${y + values.offsetHeight + 12 < box.height ? y + 10 : y - values.offsetHeight - 10}px`;
}

openWell().then(() => {
  plot.on("plotly_relayout", change => {
    if (Object.keys(change).some(key => key.startsWith("yaxis.range"))) show([...plot.layout.yaxis.range].sort((a, b) => a - b));
  });
  plot.on("plotly_doubleclick", () => showInterval(0));
  for (const type of ["pointermove", "pointerleave"]) part("frame").addEventListener(type, hover);
  part("interval").onchange = () => showInterval(part("interval").selectedIndex);
  part("top").onchange = part("base").onchange = event => {
    // A top typed below the base moves the view there, so that the two can be typed in either order.
    const top = part("top").valueAsNumber, base = part("base").valueAsNumber, span = range[1] - range[0];
    show(top < base ? [top, base] : event.target === part("top") ? [top, top + span] : [base - span, base]);
  };
  part("in").onclick = () => zoom(0.5);
  part("out").onclick = () => zoom(2);
  part("save").onclick = () => Plotly.downloadImage(plot, {format: "png", scale: 2, width: null, height: null, filename: well.name});
  addEventListener("resize", () => show(range, part("interval").selectedIndex));
  part("well").onchange = openWell;
  if (Number(plot.dataset.well) !== part("well").selectedIndex) openWell();
});
