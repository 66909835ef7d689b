export const FLOAT_BYTES = { F32: 4, F16: 2, BF16: 2 };

/** A safetensors number type that we can read. */
export type FloatType = keyof typeof FLOAT_BYTES;

let halfTable: Float32Array | undefined;

/** Widens `bytes`, which must be aligned for their type, into the start of `out`. */
export function toFloat32(bytes: Uint8Array, type: FloatType, out: Float32Array): void {
  const count = bytes.length / FLOAT_BYTES[type];
  if (type === 'F32') {
    out.set(new Float32Array(bytes.buffer, bytes.byteOffset, count));
    return;
  }
  const halves = new Uint16Array(bytes.buffer, bytes.byteOffset, count);
  if (type === 'BF16') {
    const bits = new Int32Array(out.buffer, out.byteOffset, count);
    for (let index = 0; index < count; index++) bits[index] = halves[index]! << 16;
    return;
  }
  halfTable ??= Float32Array.from({ length: 2 ** 16 }, (_, bits) => halfValue(bits));
  for (let index = 0; index < count; index++) out[index] = halfTable[halves[index]!]!;
}

function halfValue(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  if (exponent === 31) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return exponent === 0 ? sign * fraction * 2 ** -14 : sign * (1 + fraction) * 2 ** (exponent - 15);
}
