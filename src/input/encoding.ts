import { isAscii, isUtf8 } from "node:buffer";
import { InputError } from "./input-error.js";
import { Source } from "./source.js";

export function isUtf16LittleEndian(bytes: Uint8Array): boolean {
  return bytes[0] === 0xff && bytes[1] === 0xfe;
}

/** UTF-8, or UTF-16 with a byte order mark, as kubectl takes them. The mark is dropped. */
export function decodeText(bytes: Uint8Array): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (isUtf16LittleEndian(buffer) || (buffer[0] === 0xfe && buffer[1] === 0xff)) return decodeUtf16(buffer);
  if (isAscii(buffer)) return buffer.toString("latin1");

  const hasMark = buffer[0] === 0xef && buffer[1] === 0xbb && buffer[2] === 0xbf;
  const text = buffer.toString("utf8", hasMark ? 3 : 0);
  if (isUtf8(buffer)) return text;
  const position = new Source(text).positionOfFault(text.indexOf("\uFFFD"));
  throw new InputError("syntax", "the text is not valid UTF-8; save the file as UTF-8", position);
}

function decodeUtf16(buffer: Buffer): string {
  if (buffer.length % 2 !== 0) throw new InputError("syntax", "the UTF-16 text ends in the middle of a character");
  const units = buffer.subarray(2);
  return (isUtf16LittleEndian(buffer) ? units : Buffer.from(units).swap16()).toString("utf16le");
}
