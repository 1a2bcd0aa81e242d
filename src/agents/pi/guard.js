// Written by git-decide: `git decide uninstall` removes this file.
import { spawnSync } from "node:child_process";

export default function (pi) {
  pi.on("input", async (event, ctx) => {
    try {
      const input = JSON.stringify({
        session_id: ctx.sessionManager.getSessionId(),
        transcript_path: ctx.sessionManager.getSessionFile(),
        cwd: ctx.cwd,
        mode: ctx.mode,
        source: event.source,
      });
      const hook = spawnSync("sh", ["-c", "COMMAND"], { input, encoding: "utf8", timeout: 10000 });
      const { reason } = JSON.parse(hook.stdout);
      ctx.ui.notify(reason, "warning");
      ctx.ui.setEditorText(event.text);
      return { action: "handled" };
    } catch {
      // With no answer, the prompt goes ahead.
      return { action: "continue" };
    }
  });
}
