// How the cost of a view grows: Chromium's whole CPU at three sizes. A row's ratio compares the
// largest with the middle one, and is 1 if the cost grows just as the size does.
import { setTimeout } from "node:timers/promises";
import type { Daemon } from "../../browser/daemon";
import { test } from "../../browser/fixtures";
import { atRest, cpuDuring, finished, openPage, report, show } from "./measure";

const WATCHING_MS = 1000;
const SLIDING = { on_contact: "slide", eval_ticks: 100_000_000 };

const times = <Item>(count: number, item: (index: number) => Item) =>
  Array.from({ length: count }, (_, index) => item(index));

const rule = (weights: number, statements = 0) => `import hebbd
import numpy as np


class Mine(hebbd.Rule):
    world_params = {"on_contact": "slide"}
    rate = 0.001

    def __init__(self, trial):
        self.w = trial.random.normal(0, 0.3, (44, ${weights / 44}))

    def act(self, observation):
        turn = np.tanh(observation @ self.w).mean()
${times(statements, (index) => `        turn = np.tanh(turn + ${index} * 1e-6)\n`).join("")}
        return turn

    def learn(self, step):
        self.w += self.rate * (step.observation[:, None] - self.w)
`;

function compared(daemon: Daemon, ticks: number, every: number, rates: number): Promise<string> {
  return finished(daemon, {
    world: "maze",
    controllers: ["library.braitenberg", { source: rule(44) }],
    params: { ...SLIDING, eval_ticks: ticks },
    axes: { rate: times(rates, (index) => index / 1e4) },
    curves: { fields: ["reward", "laps"], every },
    paired: true,
    trials: 3,
    seed: 1,
  });
}

/** `make` gives the fragment, and `sign` is on the page once it is shown. */
const VIEWS = [
  {
    name: "opening a rule of # statements in the editor",
    sizes: [20, 200, 2000],
    sign: ".rule-state canvas",
    async make(daemon: Daemon, statements: number) {
      await daemon.call("rule.put", { name: `long-${statements}`, source: rule(44, statements) });
      return `rules=long-${statements}`;
    },
  },
  {
    name: "opening a running rule of # weights, and watching it for a second",
    sizes: [176, 1760, 17_600],
    sign: ".rule-state canvas",
    watches: true,
    async make(daemon: Daemon, weights: number) {
      const session = await daemon.create({ controller: { source: rule(weights) } }, 1000);
      await daemon.call("session.run", { session, rate: 120 });
      return `session=${session}`;
    },
  },
  {
    name: "opening a session that was damaged # times",
    sizes: [5, 50, 500],
    sign: ".trace-plot canvas",
    async make(daemon: Daemon, count: number) {
      const session = await daemon.create({ controller: "library.recovery", params: SLIDING });
      for (let index = 0; index < count; index++) {
        await daemon.call("session.step", { session, ticks: 100 });
        await daemon.call("session.set", { session, params: { action_bias: index / 5000 } });
      }
      return `session=${session}`;
    },
  },
  {
    name: "drawing curves of # points",
    sizes: [200, 2000, 20_000],
    sign: ".figures svg",
    make: (daemon: Daemon, points: number) => compared(daemon, 20_000, 20_000 / points, 2),
  },
  {
    name: "drawing the curves and differences of # conditions",
    sizes: [5, 50, 500],
    sign: ".figures svg",
    make: (daemon: Daemon, rates: number) => compared(daemon, 200, 4, rates),
  },
];

for (const { name, sizes, sign, watches, make } of VIEWS) {
  test(name, async ({ daemon, browser }) => {
    const costs: number[] = [];
    for (const size of sizes) {
      const page = await openPage(browser, daemon);
      const fragment = await make(daemon, size);
      await atRest(browser);
      const cost = await cpuDuring(browser, async () => {
        await show(page, fragment, sign);
        if (watches) await setTimeout(WATCHING_MS);
      });
      costs.push(cost);
      await page.close();
    }
    const [small = 0, middle = 0, large = 0] = sizes;
    const [first = 0, theirs = 0, ours = 0] = costs;
    report({
      work: name.replace("#", `${large}`),
      unit: "ms",
      ours,
      against: `${middle}; ${small} took ${first.toFixed(0)} ms`,
      theirs,
      growth: large / middle,
      target: "< 2",
    });
  });
}
