"""A program at a real terminal, for checks that type at an agent and read its screen."""

import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import Command, Machine

PATIENCE_SECONDS = 120


@dataclass
class Terminal:
    machine: Machine
    socket: Path

    def tmux(self, *args: str | Path, status: int | None = 0) -> str:
        return self.machine.run(["tmux", "-u", "-S", self.socket, *args], status=status).stdout

    def screen(self) -> str:
        """Its words, wherever the lines were broken."""
        return " ".join(self.tmux("capture-pane", "-p").split())

    def wait_for(self, pattern: str) -> re.Match[str]:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := re.search(pattern, self.screen())):
            if time.monotonic() > deadline:
                sys.exit(f"FAILED: the screen never showed {pattern}\n{self.tmux('capture-pane', '-p')}")
            time.sleep(0.3)
        return found

    def press(self, *keys: str) -> None:
        for key in keys:
            # Agents take keys that come at once for pasted text.
            time.sleep(1)
            self.tmux("send-keys", key)

    def send(self, text: str) -> None:
        self.press("C-u", text, "Enter")


@contextmanager
def opened(machine: Machine, folder: Path, command: Command) -> Iterator[Terminal]:
    # A server that is still closing would take a new session down with it.
    terminal = Terminal(machine, machine.folder / f"tmux-{time.monotonic_ns()}")
    terminal.tmux("new-session", "-d", "-x", "200", "-y", "60", "-c", folder, *command)
    try:
        yield terminal
    finally:
        terminal.tmux("kill-server", status=None)
