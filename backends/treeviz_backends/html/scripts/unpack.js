/* Reads back what packing.py wrote. */
/* exported unpack */

const ARRAY_KINDS = { "<i4": Int32Array, "<f8": Float64Array };

async function unpack(text) {
  const binary = atob(text);
  const compressed = new Uint8Array(binary.length);
  for (let i = 0; i < compressed.length; i++) compressed[i] = binary.charCodeAt(i);
  const stream = new Blob([compressed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const whole = new Uint8Array(await new Response(stream).arrayBuffer());
  const textEnd = 4 + new DataView(whole.buffer).getUint32(0, true);

  const restored = (value) => {
    if (value === null || typeof value !== "object") return value;
    if (value.$ === "number") return Number(value.text);
    if (value.$) {
      const bytes = whole.subarray(textEnd + value.start, textEnd + value.start + value.length);
      return value.$ === "bytes" ? bytes : interleaved(bytes, ARRAY_KINDS[value.$]);
    }
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) value[key] = restored(value[key]);
    return value;
  };
  return restored(JSON.parse(new TextDecoder().decode(whole.subarray(4, textEnd))));
}

/** The bytes come as every number's first, then every number's second, and so on. */
function interleaved(planes, Kind) {
  const width = Kind.BYTES_PER_ELEMENT;
  const count = planes.length / width;
  const bytes = new Uint8Array(planes.length);
  for (let plane = 0; plane < width; plane++) {
    for (let i = 0; i < count; i++) bytes[i * width + plane] = planes[plane * count + i];
  }
  return new Kind(bytes.buffer);
}
