export interface ImageReference {
  /** Absent when the reference names none, which means Docker Hub. */
  host?: string;
  path: string;
  tag?: string;
  digest?: string;
}

const HOST = /^(?:[a-z\d](?:[a-z\d-]*[a-z\d])?)(?:\.[a-z\d](?:[a-z\d-]*[a-z\d])?)*(?::\d+)?$/i;
const PATH_SEGMENT = /^[a-z\d]+(?:(?:\.|__?|-+)[a-z\d]+)*$/;
const TAG = /^\w[\w.-]{0,127}$/;
const DIGEST = /^(?:sha256:[\da-f]{64}|sha384:[\da-f]{96}|sha512:[\da-f]{128})$/;
const LONGEST_NAME = 255;

/** Reads `[host[:port]/]path[:tag][@digest]`, or says what is wrong with it. */
export function parseImageReference(text: string): ImageReference | { problem: string } {
  if (text === "") return { problem: "it is empty" };
  if (/^[\da-f]{64}$/.test(text)) return { problem: "it is an image id, not a name" };

  const at = text.indexOf("@");
  const digest = at < 0 ? undefined : text.slice(at + 1);
  const segments = (at < 0 ? text : text.slice(0, at)).split("/");
  const host = segments.length > 1 && /[.:]|^localhost$/.test(segments[0] ?? "") ? segments.shift() : undefined;
  const [path = "", ...tagParts] = segments.join("/").split(":");
  const tag = tagParts.length > 0 ? tagParts.join(":") : undefined;

  if (fullName(host, path).length > LONGEST_NAME) return { problem: `its name is over ${LONGEST_NAME} characters` };
  // Go falls back to reading a malformed host, such as a_b.c, as part of the path.
  if (host !== undefined && !HOST.test(host) && !PATH_SEGMENT.test(host)) return { problem: "its host is malformed" };
  if (!path.split("/").every((segment) => PATH_SEGMENT.test(segment))) {
    return { problem: "its path must be lower-case letters and digits, joined by /, ., _ or -" };
  }
  if (tag !== undefined && !TAG.test(tag)) return { problem: "its tag is malformed" };
  if (digest !== undefined && !DIGEST.test(digest)) return { problem: "its digest is not sha256: and 64 hex digits" };
  return { host, path, tag, digest };
}

function fullName(host: string | undefined, path: string): string {
  const isHub = host === undefined || host === "docker.io" || host === "index.docker.io";
  return isHub ? `docker.io/${path.includes("/") ? "" : "library/"}${path}` : `${host}/${path}`;
}
