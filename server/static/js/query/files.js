// From the files that were chosen or dropped to a model's text, or to requirements.
import { post } from "../service.js";
import { count } from "../words.js";
import { detectFormat, LANGUAGES } from "./formats.js";

const FORMATS = new Map([
  ...Object.entries({ json: "json", yaml: "yaml", yml: "yaml", smv: "smv", lts: "fsp", fsp: "fsp" }),
  ...Object.entries({ aig: "aiger", aag: "aiger", btor: "btor2", btor2: "btor2" }),
]);
const REQUIREMENTS = ["ltl", "pltl"];
const EXTENSIONS = [...FORMATS.keys(), "npz", "tra", "lab", ...REQUIREMENTS, "txt"].map((end) => `.${end}`);
const BASE64_LINE_BYTES = 75;

class Refusal extends Error {}

const extensionOf = ({ name }) => /\.([^.]+)$/.exec(name)?.[1].toLowerCase() ?? "";

/**
 * Resolves to `{values: {model, format}, notice}`, to `{requirements: {text, format}, notice}`, or to `{error}`.
 * `maxBytes` is the most that the server takes in a request.
 */
export async function readFiles(files, maxBytes) {
  const chosen = [...files];
  try {
    if (chosen.some((file) => ["tra", "lab"].includes(extensionOf(file))))
      return await openChain(chosen, maxBytes);
    if (chosen.length !== 1) throw new Refusal("Open one file at a time, or a .tra file with its .lab file.");
    return await openOne(chosen[0], maxBytes);
  } catch (error) {
    if (error instanceof Refusal) return { error: error.message };
    throw error;
  }
}

async function openOne(file, maxBytes) {
  const [extension, bytes, notice] = [
    extensionOf(file),
    await bytesOf(file, maxBytes),
    `Opened ${file.name}.`,
  ];
  if (extension === "npz")
    return converted([file], { npz: base64(file, bytes, maxBytes).replaceAll("\n", "") });
  if (REQUIREMENTS.includes(extension))
    return { requirements: { text: textOf(file, bytes), format: extension }, notice };
  const leniently = new TextDecoder().decode(bytes);
  const format = FORMATS.get(extension) ?? detectFormat(leniently);
  if (format === "aiger" && /^\s*aig\s/.test(leniently)) {
    return { values: { model: base64(file, bytes, maxBytes), format }, notice };
  }
  if (format) return { values: { model: textOf(file, bytes, LANGUAGES.includes(format)), format }, notice };
  if (extension === "txt") return { requirements: { text: textOf(file, bytes), format: "ltl" }, notice };
  throw new Refusal(
    `${file.name} is in no format that Riata reads. The extensions are ${EXTENSIONS.join(" ")}.`,
  );
}

/** PRISM writes a chain's transitions and its labels to two files. */
async function openChain(files, maxBytes) {
  const pair = ["tra", "lab"].map((extension) => files.find((file) => extensionOf(file) === extension));
  if (files.length !== 2 || pair.includes(undefined)) {
    throw new Refusal("A PRISM chain is two files. Choose or drop its .tra file and its .lab file together.");
  }
  const [tra, lab] = await Promise.all(pair.map(async (file) => textOf(file, await bytesOf(file, maxBytes))));
  return converted(pair, { tra, lab });
}

/** Has the server turn the files into JSON. An error's `source` is the key of the file that it is in. */
async function converted(files, contents) {
  const answer = await post("page/convert", { model: contents });
  const names = files.map(({ name }) => name).join(" and ");
  if (answer.error) {
    const name = files.find((file) => extensionOf(file) === answer.source)?.name ?? names;
    throw new Refusal(
      `${name}${answer.line ? `, line ${answer.line}` : ""}: ${answer.message ?? answer.error}`,
    );
  }
  const losses = answer.losses.map((loss) => ` In JSON, ${loss}.`).join("");
  return { values: { model: answer.text, format: "json" }, notice: `Opened ${names} as JSON.${losses}` };
}

async function bytesOf(file, maxBytes) {
  if (file.size > maxBytes)
    throw new Refusal(`${file.name} is larger than the limit of ${count(maxBytes, "byte")}.`);
  const buffer = await file.arrayBuffer().catch(() => {
    throw new Refusal(`${file.name} cannot be read. Is it a folder, or has it moved?`);
  });
  if (!buffer.byteLength) throw new Refusal(`${file.name} is empty.`);
  return new Uint8Array(buffer);
}

/** The languages are ASCII but for their comments, so there any encoding that extends ASCII will do. */
function textOf(file, bytes, isLanguage = false) {
  const notText = new Refusal(
    `${file.name} is not UTF-8 text. Save it as UTF-8, or unpack it if it is compressed.`,
  );
  // UTF-16 and archives have zero bytes from their start.
  if (bytes.subarray(0, 64).includes(0)) throw notText;
  let text;
  try {
    text = new TextDecoder("utf-8", { fatal: !isLanguage }).decode(bytes);
  } catch {
    throw notText;
  }
  if (!text.trim()) throw new Refusal(`${file.name} is empty.`);
  return text.replace(/\r\n?/g, "\n");
}

function base64(file, bytes, maxBytes) {
  const lines = [];
  for (let start = 0; start < bytes.length; start += BASE64_LINE_BYTES) {
    lines.push(btoa(String.fromCharCode(...bytes.subarray(start, start + BASE64_LINE_BYTES))));
  }
  const text = lines.join("\n");
  // In a request, each line end takes two bytes.
  if (text.length + lines.length > maxBytes) {
    throw new Refusal(`As Base64, ${file.name} is larger than the limit of ${count(maxBytes, "byte")}.`);
  }
  return text;
}
