// Steers a robot away from the nearer wall, with the fetch of Node 18 or later.
//
//   HEBBD_TOKEN=$(hebbd token) node drive.mjs
const url = (process.env.HEBBD_URL ?? "http://127.0.0.1:4322").replace(/\/$/, "");

async function call(method, params) {
  const response = await fetch(`${url}/rpc`, {
    method: "POST",
    headers: {
      Authorization: `Bearer ${process.env.HEBBD_TOKEN}`,
      "Content-Type": "application/json",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
  });
  const { result, error } = await response.json();
  if (error) throw new Error(error.message);
  return result;
}

let state = await call("session.create", { world: "maze", controller: "client", seed: 1 });
const { session } = state;
for (let step = 0; step < 25; step++) {
  // The rangefinders run from left to right, and rise as a wall nears.
  const turn = state.observation[7] - state.observation[3];
  state = await call("session.step", { session, ticks: 4, action: turn });
}
console.log(`Drove ${state.tick} ticks: ${url}/#session=${session}`);
