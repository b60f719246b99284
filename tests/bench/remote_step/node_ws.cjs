// node node_ws.cjs PORT RESULTS: answers each call with the next of a list of results.
const { WebSocketServer } = require("ws");

const results = JSON.parse(require("node:fs").readFileSync(process.argv[3], "utf8"));
const server = new WebSocketServer({ host: "127.0.0.1", port: Number(process.argv[2]) });

server.on("connection", (socket) => {
  let steps = 0;
  const answer = ({ id }) => ({ jsonrpc: "2.0", id, result: results[steps++ % results.length] });
  socket.on("error", () => socket.terminate());
  socket.on("message", (data) => {
    const asked = JSON.parse(data);
    socket.send(JSON.stringify(Array.isArray(asked) ? asked.map(answer) : answer(asked)));
  });
});
