// Starts the system's Chromium, with Playwright's options.
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";

const { chromium } = createRequire(`${process.env.SOURCE}/build/npm/`)("playwright-core");
const executablePath = execFileSync("bash", ["-c", "command -v chromium || command -v chromium-browser"], { encoding: "utf8" }).trim();

export const launch = (options = {}) => chromium.launch({ executablePath, ...options });
