import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

/** A server on loopback until the test ends. `answer` gives `[status, body, headers]`; a body that is no text or bytes is sent as JSON. */
export async function serve(answer: (url: URL, request: any) => [number, unknown?, Record<string, string>?]) {
  const server = createServer((request, response) => {
    const [status, body = "", headers = {}] = answer(new URL(request.url, "http://127.0.0.1"), request);
    const bytes = typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body);
    response.writeHead(status, { "content-length": Buffer.byteLength(bytes), ...headers }).end(bytes);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
