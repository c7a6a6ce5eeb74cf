// A well as report/tracks/viewer.py packs it, and the few thousand points of it that a view needs.

const fromBase64 = text => {
  const letters = atob(text), bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return bytes;
};

async function unpack(text) {
  const [description, packed] = text.split(" ").map(fromBase64);
  const inflated = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(inflated).arrayBuffer());
  const n = bytes.length / 4, words = new Uint32Array(n), numbers = new Float32Array(words.buffer);
  for (let i = 0, sum = 0; i < n; i++) {
    words[i] = sum = (sum + (bytes[i] | bytes[n + i] << 8 | bytes[2 * n + i] << 16 | bytes[3 * n + i] << 24)) | 0;
  }
  const isSpan = value => Array.isArray(value) && typeof value[0] === "number";
  return JSON.parse(new TextDecoder().decode(description), (_, value) => isSpan(value) ? numbers.subarray(...value) : value);
}

// The first row at or below a depth.
function rowFrom(depths, depth) {
  let low = 0, high = depths.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (depths[middle] < depth) low = middle + 1; else high = middle;
  }
  return low;
}

// The row nearest to a depth, or -1 if none is within reach.
function nearestRow(depths, depth, reach) {
  const below = rowFrom(depths, depth);
  const row = below === depths.length || depth - depths[below - 1] < depths[below] - depth ? below - 1 : below;
  return Math.abs(depths[row] - depth) <= reach ? row : -1;
}

// The unbroken runs of readings in a view. Each is a list of [first, last] rows that share a pixel.
function runsOf(along, view, isKnown) {
  const {depth, gap} = along, runs = [];
  const stop = Math.min(depth.length, rowFrom(depth, view.base) + 1);
  let run = null, pixel = NaN;
  for (let row = Math.max(0, rowFrom(depth, view.top) - 1); row < stop; row++) {
    if (!isKnown(row)) continue;
    const here = Math.floor(depth[row] / view.pixel), last = run?.at(-1)[1];
    const jump = run ? depth[row] - depth[last] : Infinity;
    if (!run || (jump > view.pixel && (row > last + 1 || jump > gap))) runs.push(run = [[row, row]]);
    else if (here === pixel) run.at(-1)[1] = row;
    else run.push([row, row]);
    pixel = here;
  }
  return runs;
}

// The rows of the least and the greatest value in a pixel. Drawing both keeps every spike.
function extremes(values, [first, last]) {
  let least = first, greatest = first;
  for (let row = first + 1; row <= last; row++) {
    if (values[row] < values[least]) least = row;
    if (values[row] > values[greatest]) greatest = row;
  }
  return [least, greatest];
}

// Pieces, each a list of [x, y], as one trace's points.
function joined(pieces) {
  const points = pieces.flatMap(piece => [...piece, [null, null]]);
  return {x: points.map(point => point[0]), y: points.map(point => point[1])};
}

// A reading that stands alone is given a height, so that it can be seen.
function visible(points, along, view) {
  if (points.at(-1)[1] - points[0][1] >= view.pixel) return points;
  const half = Math.max(view.pixel, Math.min(along.step / 2, 3 * view.pixel));
  return [[points[0][0], points[0][1] - half], ...points, [points.at(-1)[0], points.at(-1)[1] + half]];
}

function linePoints(along, values, view) {
  const rowsOf = pixel => [...new Set(extremes(values, pixel))].sort((a, b) => a - b);
  return joined(runsOf(along, view, row => !Number.isNaN(values[row])).map(
    run => visible(run.flatMap(rowsOf).map(row => [values[row], along.depth[row]]), along, view)));
}

function bandPoints(along, low, high, view) {
  const edge = (run, values, side) => visible(
    run.map(pixel => [values[extremes(values, pixel)[side]], along.depth[pixel[0]]]), along, view);
  return joined(runsOf(along, view, row => low[row] <= high[row]).map(
    run => [...edge(run, low, 0), ...edge(run, high, 1).reverse()]));
}

// Bars from 0 to the mean of each pixel's values, so that thin beds add up as they do in the rock.
function barPoints(along, values, view) {
  const {depth, step} = along, half = Math.max(step, view.pixel) / 2;
  const mean = ([first, last]) => values.subarray(first, last + 1).reduce((sum, x) => sum + (x || 0), 0) / (last - first + 1);
  return joined(runsOf(along, view, row => !Number.isNaN(values[row])).map(run => {
    const edges = run.map(([first], i) => i ? (depth[run[i - 1][1]] + depth[first]) / 2 : depth[first] - half);
    edges.push(depth[run.at(-1)[1]] + half);
    const outline = run.flatMap((pixel, i) => [[mean(pixel), edges[i]], [mean(pixel), edges[i + 1]]]);
    return [[0, edges[0]], ...outline, [0, edges.at(-1)]];
  }));
}
