import { defineConfig } from "@playwright/test";
import tests from "../../browser/playwright.config";

export default defineConfig(tests, {
  outputDir: "../../../test-results",
  timeout: 0,
});
