// Rules' hashes on the rig, alone and in lanes. Their texts never change, as the library's may.
#include "golden.h"
#include "rule_rig.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define CLASS "import numpy as np\nimport hebbd\nclass Pinned(hebbd.Rule):\n"

static const struct {
  const char *name;
  uint64_t hash;
  const char *source;
} rules[] = {
    {"sums in both orders, and draws", 0x0f5823f091dee045,
     CLASS " rate = 0.01\n"
           " def __init__(self, trial):\n"
           "  self.random = trial.random\n"
           "  self.a = trial.random.normal(0, 0.3, (20, 37))\n"
           "  self.b = trial.random.uniform(-1, 1, (2, 20))\n"
           "  self._long = trial.random.random((300, 3))\n"
           " def act(self, x):\n"
           "  self._h = np.tanh(self.a @ x + self.random.normal(0, 0.1, 20))\n"
           "  return self.b @ self._h + self._long.mean(axis=0)[1:]\n"
           " def learn(self, step):\n"
           "  self.a += self.rate * step.reward * np.outer(self._h, step.observation)\n"
           "  self.b /= np.linalg.norm(self.b)\n"},
    {"every function", 0x00e6c8bbee6388ff,
     CLASS " tau = 7\n"
           " def act(self, x):\n"
           "  y = x * 90\n"
           "  self._a = np.stack([np.exp(y), np.expm1(x), np.log(abs(y)), np.log1p(x)])\n"
           "  self._b = np.stack([np.sin(y), np.cos(y), np.tanh(y / 9), np.arctan2(x, x[::-1])])\n"
           "  self._c = np.stack([y % 0.7, y // 0.7, abs(x) ** y, np.round(y), np.ceil(y)])\n"
           "  self._d = np.stack([np.maximum(x * 0, -x * 0), np.sign(x), np.sqrt(abs(x))])\n"
           "  return x[:2] * np.exp(-1 / self.tau)\n"},
    {"branches, indices and tiny traces", 0x9ea04ffd7ef86f00,
     CLASS " def __init__(self, trial):\n"
           "  self.random = trial.random\n"
           "  self.q = np.zeros((8, 5))\n"
           "  self._trace = np.ones(9)\n"
           "  self._count = 0\n"
           " def act(self, x):\n"
           "  row = int(x[0] * 4) % 8\n"
           "  best = self.random.integers(5) if x[1] > 0.3 else np.argmax(self.q[row])\n"
           "  self.q[row, best] += x[2]\n"
           "  for _ in range(20):\n"
           "   self._trace *= abs(x[:9]) ** 0.2\n"
           "   self._count += int(self._trace[0] * 1e-30 * 1e-9 > 0)\n"
           "  return self.q[row, :2]\n"},
    {"divergence", 0xc18ca6d8dd5eb7bc,
     CLASS " def __init__(self, trial):\n"
           "  self.w = np.ones(5)\n"
           "  self._n = 1\n"
           " def act(self, x):\n"
           "  self.w = np.clip(np.sqrt(x[:5] + 0.95), 0, 1)\n"
           "  self._n *= 3 + 900 * (x[5] > 0.5)\n"
           "  return x[int(x[6] * 39)] * x[:2]\n"},
    {"bools that are widened, which only stored sessions may have", 0x02b377fc54a0a178,
     CLASS " def __init__(self, trial):\n"
           "  self._near = np.zeros(3, int)\n"
           " def act(self, x):\n"
           "  self._far = ~self._near + x[self._near]\n"
           "  self._both = self._near + (x[3:6] > 0)\n"
           "  self._near = x[:3] > 0\n"
           "  return self._far[:2]\n"},
};

size_t golden_check_rules(void) {
  size_t wrong = 0;
  for (size_t i = 0; i < sizeof rules / sizeof *rules; i++) {
    Error error = {0};
    Rule *rule = rule_parse(rules[i].source, strlen(rules[i].source), &error);
    uint64_t hash = rule ? rule_rig_hash(rule, 37, 2, 12) : 1;
    if (hash <= 1 || hash != rules[i].hash) {
      printf("rules: %s: 0x%016" PRIx64 " in place of 0x%016" PRIx64 " %s\n", rules[i].name, hash,
             rules[i].hash, error.message);
      wrong++;
    }
    rule_free(rule);
  }
  return wrong;
}
