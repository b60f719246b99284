// Steers a robot away from the nearer wall, with the fetch of Node 18 or later.
//
//   HEBBD_TOKEN=$(hebbd token) node drive.mjs
//
// Set MAP to hard-maze or kheperax-standard for a robot that takes two numbers.
const url = (process.env.HEBBD_URL ?? "http://127.0.0.1:4322").replace(/\/$/, "");
const map = process.env.MAP ?? "two-detours";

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

// The rangefinders run from left to right.
function steer(seen) {
  switch (map) {
    case "medium-maze":
    case "hard-maze":
      return [seen[1] - seen[3], 1]; // turn and speed, from distances
    case "kheperax-standard":
      return [seen[2], seen[0]]; // the left and right wheels, from distances
    default:
      return [seen[7] - seen[3]]; // the turn, from readings that rise as a wall nears
  }
}

let state = await call("session.create", { world: "maze", controller: "client", map, seed: 1 });
const { session } = state;
for (let step = 0; step < 25; step++) {
  state = await call("session.step", { session, ticks: 4, action: steer(state.observation) });
}
console.log(`Drove ${state.tick} ticks: ${url}/#session=${session}`);
