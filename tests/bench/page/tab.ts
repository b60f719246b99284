// A tab driven over the bare DevTools protocol. Playwright has Chromium report every WebSocket
// message to it, which at 3,000 a second costs more than the page does.
import type { Browser, CDPSession } from "@playwright/test";
import { eventually } from "../../browser/fixtures";

export class Tab {
  private nextId = 0;

  private constructor(
    private readonly devtools: CDPSession,
    private readonly sessionId: string,
    readonly close: () => Promise<unknown>,
  ) {}

  static async open(browser: Browser, url: string): Promise<Tab> {
    const devtools = await browser.newBrowserCDPSession();
    // Playwright leaves alone the pages of a context that it did not make.
    const { browserContextId } = await devtools.send("Target.createBrowserContext");
    const { targetId } = await devtools.send("Target.createTarget", {
      url,
      browserContextId,
      width: 1440,
      height: 1050,
      newWindow: true,
    });
    const { sessionId } = await devtools.send("Target.attachToTarget", { targetId });
    return new Tab(devtools, sessionId, () =>
      devtools.send("Target.disposeBrowserContext", { browserContextId }),
    );
  }

  send<Result>(method: string, params: object = {}): Promise<Result> {
    const id = this.nextId++;
    return new Promise((resolve, reject) => {
      const hear = ({ message }: { message: string }) => {
        const reply = JSON.parse(message);
        if (reply.id !== id) return;
        this.devtools.off("Target.receivedMessageFromTarget", hear);
        const fault = reply.error ?? reply.result.exceptionDetails;
        if (fault) reject(new Error(JSON.stringify(fault)));
        else resolve(reply.result);
      };
      this.devtools.on("Target.receivedMessageFromTarget", hear);
      const message = JSON.stringify({ id, method, params });
      this.devtools
        .send("Target.sendMessageToTarget", { sessionId: this.sessionId, message })
        .catch(reject);
    });
  }

  /** Waits until something that matches `selector` has been on the screen for a frame. */
  async waitFor(selector: string): Promise<void> {
    const wait = async (wanted: string) => {
      while (!document.querySelector(wanted)) await new Promise((wake) => setTimeout(wake, 20));
      for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
      return true;
    };
    // It fails if the document is replaced meanwhile, as a new tab's blank one is.
    await eventually(() => this.evaluate(wait, selector).catch(String)).toBe(true);
  }

  async evaluate<Input, Output>(
    script: (input: Input) => Output,
    input: Input,
  ): Promise<Awaited<Output>> {
    const expression = `(${script})(${JSON.stringify(input)})`;
    const reply = await this.send<{ result: { value: Awaited<Output> } }>("Runtime.evaluate", {
      expression,
      awaitPromise: true,
      returnByValue: true,
    });
    return reply.result.value;
  }
}
