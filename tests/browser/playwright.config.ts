import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

/** The browser that the variable names, or else the first of these on the path. */
const installed = (variable: string, ...names: string[]) =>
  process.env[variable] ??
  execSync(names.map((name) => `command -v ${name}`).join(" || "))
    .toString()
    .trim();

const chromium = () => ({
  launchOptions: {
    executablePath: installed("CHROMIUM", "chromium", "chromium-browser"),
    args: ["--disable-gpu", "--disable-quic"],
  },
});

// This channel drives a stock Firefox, over WebDriver BiDi.
const firefox = () => ({
  browserName: "firefox" as const,
  channel: "moz-firefox",
  launchOptions: { executablePath: installed("FIREFOX", "firefox-esr", "firefox") },
});

const inFirefox = process.env.BROWSER_UNDER_TEST === "firefox";

export default defineConfig({
  outputDir: "../../test-results",
  // Those need what BiDi lacks: taps, the debugger, a socket's messages, or a saved file.
  grepInvert: inFirefox ? /@chromium/ : undefined,
  testIgnore: inFirefox ? ["client.spec.ts", "accessibility.spec.ts"] : [],
  workers: 2,
  reporter: "list",
  // Only to end a hang: nothing here asserts a speed.
  timeout: 120_000,
  expect: { timeout: 20_000 },
  use: {
    actionTimeout: 20_000,
    viewport: { width: 1280, height: 800 },
    ignoreHTTPSErrors: true,
    ...(inFirefox ? firefox() : chromium()),
  },
});
