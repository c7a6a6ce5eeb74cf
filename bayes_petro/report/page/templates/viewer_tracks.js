// A well's tracks as a Plotly figure.

const INK = "#1F2933", GREY = "#7B8794", GRID = "#E4E7EB", BLUE = "#0072B2", BAND = "#BBD9EC", RED = "#D55E00";
const FAULTY = "#A9B2BC";
const FLAGS = [
  ["fine"],
  ["edge of the training rock", "#F0C93D"],
  ["too few logs", "#C3CAD2"],
  ["a log is missing or faulty", "#56B4E9"],
  ["unlike any cored rock", "#D55E00"],
];
const MARGIN = {l: 62, r: 4, b: 66}, HEADER_ROW = 32, TITLE = 28, TRACK_GAP = 6, LEAST_TRACK = 94;

// Plotly reads tags and entities in its text.
const literal = text => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const shortened = (text, most) => text.length > most ? `${text.slice(0, Math.max(1, most - 1))}…` : text;
const digits = value => Number.isNaN(value) ? "none" : String(Number(value.toPrecision(4)));
const line = (color, width) => ({mode: "lines", line: {color, width, simplify: false}});
const filled = fillcolor => ({mode: "lines", line: {width: 0}, fill: "toself", fillcolor});
const inLegend = name => ({name, legendgroup: name, showlegend: true});

// Each track has a `share` of the width or so many `pixels`, and scales, each with its traces for a view.
function tracksOf(well) {
  const {along} = well;
  const tracks = well.tracks.map(curves => ({
    share: curves.length > 1 ? 1.3 : 1,
    scales: curves.map(withFaultsApart).map((curve, _, [, neutron]) => ({
      ...curve,
      traces: view => [
        ...(curve.name === "RHOB" && neutron ? [crossover(along, curve, neutron, view)] : []),
        {name: literal(curve.name), ...line(curve.colour, 1), ...linePoints(along, curve.values, view)},
        ...(curve.leftOut ? [{...inLegend("Faulty log, left out"), ...line(FAULTY, 1), ...linePoints(along, curve.leftOut, view)}] : []),
      ],
    })),
  }));
  for (const target of well.targets) {
    tracks.push({share: 1.6, scales: [{...target, colour: BLUE, traces: view => targetTraces(target, view)}]});
  }
  const strip = (name, traces) => tracks.push({pixels: 30, scales: [{name, left: 0, right: 1, plain: true, traces}]});
  if (well.flag) {
    const kinds = FLAGS.map(([meaning, colour], code) => ({meaning, colour, code}))
      .filter(({code}) => code && well.flag.includes(code))
      .map(kind => ({...kind, values: well.flag.map(flag => flag === kind.code ? 1 : NaN)}));
    strip("Flag", view => kinds.map(({meaning, colour, code, values}) =>
      ({...inLegend(`Flag ${code}: ${meaning}`), ...filled(colour), ...barPoints(along, values, view)})));
  }
  for (const [name, values, colour] of [["Net", well.net, "#A47C48"], ["Pay", well.pay, "#009E73"]]) {
    if (values) strip(name, view => [{name, ...filled(colour), ...barPoints(along, values, view)}]);
  }
  if (well.zones.length) {
    tracks.push({pixels: 150, zones: true, scales: [{name: "Tops", left: 0, right: 1, plain: true, traces: () => zoneTraces(well)}]});
  }
  return tracks;
}

function withFaultsApart(curve) {
  const only = faulty => curve.values.map((value, row) => curve.faulty[row] === faulty ? value : NaN);
  return curve.faulty ? {...curve, values: only(0), leftOut: only(1)} : curve;
}

// Shade where the density lies left of the neutron, as it does in clean sand and in gas.
function crossover(along, density, neutron, view) {
  const ratio = (density.right - density.left) / (neutron.right - neutron.left);
  neutron.asDensity ??= neutron.values.map(value => density.left + (value - neutron.left) * ratio);
  return {name: "Crossover", ...filled("#FBEFA8"), ...bandPoints(along, density.values, neutron.asDensity, view)};
}

function targetTraces({along, quantiles: [low, middle, high], plugs}, view) {
  const points = (name, censored, marker) => {
    const rows = [...plugs.values.keys()].filter(row => plugs.censored[row] === censored);
    const shown = rows.filter(row => plugs.along.depth[row] >= view.top && plugs.along.depth[row] <= view.base);
    const x = shown.map(row => plugs.values[row]), y = shown.map(row => plugs.along.depth[row]);
    return rows.length ? [{...inLegend(name), mode: "markers", marker, x, y}] : [];
  };
  return [
    {...inLegend("Q10 to Q90"), ...filled(BAND), ...bandPoints(along, low, high, view)},
    {...inLegend("Q50"), ...line(BLUE, 1.2), ...linePoints(along, middle, view)},
    ...points("Core plug", 0, {color: INK, size: 4}),
    ...points("Below detection limit", 1, {color: RED, size: 6, symbol: "triangle-left"}),
  ];
}

function zoneTraces({zones}) {
  const boxes = some => joined(some.map(({top, base}) => [[0, top], [1, top], [1, base], [0, base]]));
  const uncored = zones.filter(zone => zone.uncored);
  const hatched = {fillpattern: {shape: "/", fgcolor: "#C3CAD2", bgcolor: "#fff", size: 7, solidity: 0.15}};
  return [
    {name: "Zones", ...filled("#EEF6FB"), ...boxes(zones.filter(zone => !zone.uncored))},
    ...(uncored.length ? [{...inLegend("No core in any training well"), ...filled("#fff"), ...hatched, ...boxes(uncored)}] : []),
  ];
}

// Each name lies under its top, or under the top of the view. One that would cover another is left out.
function zoneNames(zones, [top, base], pixel, x, pixels) {
  const names = [];
  let free = top;
  for (const zone of zones) {
    const y = Math.max(zone.top, free), room = (Math.min(zone.base, base) - y) / pixel;
    if (room < 12) continue;
    const mark = !zone.uncored ? "" : room < 28 ? " (no core)" : "<br>(no core)";
    const text = literal(shortened(zone.name, Math.floor(pixels / 6.4) - (mark.startsWith(" ") ? 10 : 0))) + mark;
    names.push({text, x, y, yref: "y", xanchor: "left", yanchor: "top", align: "left", xshift: 2});
    free = y + (mark.startsWith("<") ? 28 : 14) * pixel;
  }
  return names;
}

// As on a printed log: the name, over the unit between the scale's ends, all in the curve's colour.
function header(scale, [from, to], pixels, row) {
  const font = {color: scale.colour ?? INK}, yshift = 2 + row * HEADER_ROW, middle = (from + to) / 2;
  const label = (text, x, xanchor, lift) => ({text, x, xanchor, y: 1, yanchor: "bottom", yshift: yshift + lift, font});
  const name = `<b>${literal(shortened(scale.name, Math.floor(pixels / 7)))}</b>`;
  if (scale.plain) return [label(name, middle, "center", 0)];
  const [left, right] = [digits(scale.left), digits(scale.right)];
  const unit = literal(shortened(scale.unit, Math.floor(pixels / 7) - left.length - right.length));
  return [
    label(name, middle, "center", 14),
    label(left, from, "left", 0),
    {...label(unit, middle, "center", 0), xshift: 3.5 * (left.length - right.length)},
    label(right, to, "right", 0),
  ];
}

function scaleAxis({left, right, log, plain}, domain) {
  const range = log ? [Math.log10(left), Math.log10(right)] : [left, right];
  const width = Math.abs(right - left);
  const isRound = parts => /^(1\.0|2\.0|2\.5|5\.0)0e/.test((width / parts).toExponential(2));
  const grid = log ? {dtick: 1} : {tick0: left, dtick: width / ([4, 5, 3, 6, 7].find(isRound) ?? 4)};
  return {
    type: log ? "log" : "linear", range, domain, ...grid, fixedrange: true, showticklabels: false,
    zeroline: false, showgrid: !plain, gridcolor: GRID,
  };
}

const sumOf = (tracks, key) => tracks.reduce((sum, track) => sum + (track[key] ?? 0), 0);
const fixedWidth = tracks => sumOf(tracks, "pixels") + TRACK_GAP * (tracks.length - 1);
const leastWidth = tracks => MARGIN.l + MARGIN.r + fixedWidth(tracks) + LEAST_TRACK * sumOf(tracks, "share");
const topMargin = tracks => TITLE + 4 + HEADER_ROW * Math.max(...tracks.map(track => track.scales.length));

function figureOf(well, tracks, range, width, height) {
  const margin = {...MARGIN, t: topMargin(tracks), autoexpand: false}, span = range[1] - range[0];
  const inner = width - margin.l - margin.r, pixel = span / (height - margin.t - margin.b);
  // A view's height is drawn above and below too, so that a drag uncovers no blank.
  const view = {top: range[0] - span, base: range[1] + span, pixel};
  const perShare = (inner - fixedWidth(tracks)) / sumOf(tracks, "share");
  const data = [], shapes = [], axes = {}, listed = new Set();
  const notes = [{text: `<b>${literal(well.name)}</b>`, x: 0, y: 1, xanchor: "left", yanchor: "top", yshift: margin.t - 4, font: {size: 15}}];
  let start = 0, count = 0;
  for (const track of tracks) {
    const pixels = track.pixels ?? track.share * perShare, first = count ? count + 1 : "";
    const domain = [start / inner, Math.min(1, (start + pixels) / inner)];
    track.scales.forEach((scale, row) => {
      const number = count++ ? count : "";
      axes[`xaxis${number}`] = {...scaleAxis(scale, domain), ...(row ? {overlaying: `x${first}`, showgrid: false} : {})};
      notes.push(...header(scale, domain, pixels, track.scales.length - 1 - row));
      for (const trace of scale.traces(view)) {
        const showlegend = Boolean(trace.showlegend) && !listed.has(trace.name);
        data.push({...trace, showlegend, xaxis: `x${number}`, hoverinfo: "skip"});
        listed.add(trace.name);
      }
    });
    shapes.push({type: "rect", xref: "paper", yref: "paper", x0: domain[0], x1: domain[1], y0: 0, y1: 1, line: {color: GREY, width: 1}});
    if (track.zones) notes.push(...zoneNames(well.zones, range, pixel, domain[0], pixels));
    start += pixels + TRACK_GAP;
  }
  for (const {top} of well.zones.filter(zone => zone.top >= view.top && zone.top <= view.base)) {
    shapes.push({type: "line", xref: "paper", x0: 0, x1: 1, y0: top, y1: top, line: {color: "#52606D", width: 1, dash: "6px,3px"}});
  }
  const layout = {
    ...axes, width, height, margin, shapes, dragmode: "pan", hovermode: false, showlegend: true,
    font: {family: "system-ui, Segoe UI, Roboto, Arial, sans-serif", size: 11, color: INK},
    annotations: notes.map(note => ({xref: "paper", yref: "paper", showarrow: false, ...note})),
    legend: {
      orientation: "h", traceorder: "normal", x: 0, y: 0, yanchor: "top", bgcolor: "rgba(0,0,0,0)",
      itemclick: false, itemdoubleclick: false,
    },
    yaxis: {
      type: "linear", range: [range[1], range[0]], gridcolor: GRID, zeroline: false, tickformat: "~f", nticks: 14,
      title: {text: well.unit ? `Depth (${well.unit})` : "Row, in file order"},
    },
  };
  return {data, layout};
}
