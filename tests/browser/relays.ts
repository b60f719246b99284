// Things that stand between a client and the daemon, on loopback.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { type AddressInfo, connect, createServer, type Server } from "node:net";
import type { Duplex } from "node:stream";

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return (server.address() as AddressInfo).port;
}

function tie(near: Duplex, far: Duplex): void {
  for (const [one, other] of [
    [near, far],
    [far, near],
  ] as const) {
    one.on("error", () => {}).on("close", () => other.destroy());
  }
  near.pipe(far);
}

/** After `cutAtNextReply`, the daemon's next message is lost, and the connection with it. */
export async function unreliableRelay(target: string) {
  let cutting = false;
  const server = createServer((near) => {
    const far = connect(Number(new URL(target).port), "127.0.0.1");
    tie(near, far);
    far.on("data", (bytes) => {
      if (cutting) far.destroy();
      else near.write(bytes);
      cutting = false;
    });
  });
  return {
    url: `http://127.0.0.1:${await listen(server)}/`,
    cutAtNextReply() {
      cutting = true;
    },
  };
}

/** Holds each of the daemon's replies back, as a distant server would. Gives its URL. */
export async function slowRelay(target: string, milliseconds: number): Promise<string> {
  const server = createServer((near) => {
    const far = connect(Number(new URL(target).port), "127.0.0.1");
    for (const socket of [near, far]) socket.on("error", () => {});
    near.pipe(far);
    far.on("data", (bytes) => setTimeout(() => near.write(bytes), milliseconds));
    far.on("close", () => setTimeout(() => near.end(), milliseconds));
  });
  return `http://127.0.0.1:${await listen(server)}/`;
}

/** Serves the daemon over TLS under `prefix`, and nothing outside it. Gives its URL. */
export async function reverseProxy(target: string, prefix: string): Promise<string> {
  const pem = execFileSync(
    "openssl",
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout - -out -".split(
      " ",
    ),
    { stdio: "pipe" },
  );
  const port = Number(new URL(target).port);
  const inner = (path = "") =>
    path.startsWith(prefix) ? path.slice(prefix.length - 1) : "/outside";
  const server = createHttpsServer({ key: pem, cert: pem }, ({ url, headers }, response) => {
    request({ host: "127.0.0.1", port, path: inner(url), headers }, (reply) => {
      reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers));
    }).end();
  });
  server.on("upgrade", ({ url, headers }, near) => {
    const far = connect(port, "127.0.0.1");
    const lines = Object.entries({ ...headers, "x-forwarded-proto": "https" }).map(
      ([name, value]) => `${name}: ${value}\r\n`,
    );
    far.write(`GET ${inner(url)} HTTP/1.1\r\n${lines.join("")}\r\n`);
    tie(near, far);
    far.pipe(near);
  });
  return `https://127.0.0.1:${await listen(server)}${prefix}`;
}
