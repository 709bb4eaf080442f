import { once } from "node:events";
import { connect, createServer } from "node:net";

// The near end of a connection holds its port and takes no calls. So no other program can be listening there.
const server = createServer((socket) => socket.unref()).listen(0, "127.0.0.1");
await once(server.unref(), "listening");
const holder = connect((server.address() as any).port, "127.0.0.1");
await once(holder, "connect");
holder.unref();

/** A host and port of the test's own, where every connection is refused. */
export const REFUSING = `127.0.0.1:${holder.localPort}`;
