// Takes orders, a line of JSON each: {url, token} connects, and {calls} makes the calls one at a
// time. Each is answered with the CPU seconds that it took. With no token the client is bare `ws`.
import { once } from "node:events";
import { createInterface } from "node:readline";
import WebSocket from "ws";
import { connect } from "../../../proto/js/src/index.ts";

async function connectBare(url) {
  const socket = new WebSocket(url);
  let resolve;
  socket.on("message", (data) => resolve(JSON.parse(String(data)).result));
  await once(socket, "open");
  return {
    call: (method, params) =>
      new Promise((settle) => {
        resolve = settle;
        socket.send(JSON.stringify({ jsonrpc: "2.0", id: 0, method, params }));
      }),
  };
}

async function main() {
  const clients = {};
  for await (const line of createInterface({ input: process.stdin })) {
    const { name, url, token, calls = [] } = JSON.parse(line);
    if (url) {
      clients[name]?.close();
      clients[name] = await (token ? connect({ url, token }) : connectBare(url));
    }
    const before = process.cpuUsage();
    for (const [method, params] of calls) await clients[name].call(method, params);
    const { user, system } = process.cpuUsage(before);
    console.log((user + system) / 1e6);
  }
  process.exit();
}

main();
