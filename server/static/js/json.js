// JSON in which whole numbers keep every digit: one above 2^53, such as a 64-bit word, is a BigInt.

const LONG_NUMBER = /\d{16}/;

const exactly = (_, value, { source }) =>
  typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value;

// A reviver makes parsing several times slower.
export const fromJson = (text) => JSON.parse(text, LONG_NUMBER.test(text) ? exactly : undefined);

export const toJson = (content, indent) =>
  JSON.stringify(content, (_, value) => (typeof value === "bigint" ? JSON.rawJSON(value) : value), indent);
