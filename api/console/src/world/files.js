// Files that are dropped or chosen, as texts.

/** @typedef {{file: string, text: string, link_type?: string}} ContentText */

const IS_CONTENT = /\.(ya?ml|json|csv|tsv)$/i;
/** As in a folder that the server loads. */
const IS_IGNORED = /(^|\/)(\.|~\$)|\.schema\.json$/;

/** @param {FileSystemEntry} entry @returns {Promise<[string, File][]>} */
async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) =>
      /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject),
    );
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {[string, File][]} */
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return found;
    const wanted = entries.filter(({ name, isFile }) => !IS_IGNORED.test(name) && (!isFile || IS_CONTENT.test(name)));
    found.push(...(await Promise.all(wanted.map(filesUnder))).flat());
  }
}

/** What was dropped, and the content in any folder among it. @param {DataTransfer} dropped */
export async function droppedFiles(dropped) {
  const found = [...dropped.items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry ? filesUnder(entry) : file ? [/** @type {[string, File]} */ ([file.name, file])] : [];
  });
  return (await Promise.all(found)).flat();
}

/** @param {string} name @param {File} file */
async function decode(name, file) {
  if (!IS_CONTENT.test(name))
    throw new Error(`“${name}” is not YAML, JSON, CSV or TSV. Save a spreadsheet as “CSV UTF-8”.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`“${name}” is not UTF-8. A spreadsheet calls that “CSV UTF-8”.`);
  }
}

/** Whether a table has links whose type it does not give. @param {string} text */
function needsLinkType(text) {
  return text.split(/[\r\n]+/, 50).some((line) => {
    const cells = line.toLowerCase().split(/[,;\t|]/);
    const has = (/** @type {string} */ heading) => cells.some((cell) => cell.replaceAll('"', "").trim() === heading);
    return (has("source") && has("target")) || (has("from") && has("to") && !has("type"));
  });
}

/** @param {[string, File][]} files @returns {Promise<ContentText[]>} */
export function readFiles(files) {
  const read = async (/** @type {[string, File]} */ [name, file]) => {
    const text = await decode(name, file);
    const stem = /([^./]+)\.[ct]sv$/i.exec(name)?.[1];
    return { file: name, text, link_type: stem && needsLinkType(text) ? stem : undefined };
  };
  return Promise.all(files.filter(([name]) => !IS_IGNORED.test(name)).map(read));
}
