"""Runs a task in a child process, which streams messages back, and stops when its input is closed.

multiprocessing would import the caller's main module again, and that may be vendor code.
"""

import atexit
import gc
import os
import pickle
import pkgutil
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .._clock import Clock
from .._errors import CannotRun, Interrupted

Send = Callable[[Any], None]
_early: list[subprocess.Popen[bytes]] = []


def start_early(module: str) -> None:
    """Start the next child's process now, so that it loads `module` while this one works."""
    _early.append(_start(module))
    atexit.register(lambda: _early.pop().kill() if _early else None)


def _start(module: str) -> subprocess.Popen[bytes]:
    # In its own session, it hears of Ctrl-C only from us, and can clean up if we are killed.
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({module!r})"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


class Child:
    def __init__(self, task: str, *arguments: Any, backlog: int = 0) -> None:
        """Start `task`, which is `module:function`. It gets `send`, a clock and the arguments.

        With a `backlog`, the task waits while that many of its messages are unread.
        """
        self._popen = _early.pop() if _early else _start(task.partition(":")[0])
        assert self._popen.stdin and self._popen.stdout
        self._input, self._output = self._popen.stdin, self._popen.stdout
        self._messages: queue.Queue[Any] = queue.Queue(backlog)
        self.finished: StopIteration | CannotRun | None = None
        """The last message: the task's value, as a generator gives it, or why it has none."""
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        with suppress(OSError):
            pickle.dump((task, arguments), self._input)
            self._input.flush()

    def _listen(self) -> None:
        try:
            with self._output as pipe:
                while not isinstance(message := pickle.load(pipe), StopIteration | CannotRun):
                    self._messages.put(message)
        except (EOFError, pickle.UnpicklingError):
            message = CannotRun(
                f"A process of lastcent's own died (status {self._popen.wait()}). "
                "If memory ran out, lower the limits or --jobs."
            )
        except Exception as error:
            # Whoever waits for the last message would otherwise wait for ever.
            message = CannotRun(
                "A process of lastcent's own sent what this one cannot read "
                f"({type(error).__name__}). If the kit was just upgraded, run it again."
            )
        self.finished = message
        self._messages.put(None)

    def receive(self, timeout_seconds: float) -> Any:
        """Return the next message, or None if none comes in that time or the task has ended."""
        with suppress(queue.Empty):
            return self._messages.get(timeout=timeout_seconds)

    def value(self) -> Any:
        """Return what a task that has finished returned. Raises CannotRun if it could not run."""
        if isinstance(self.finished, CannotRun):
            raise self.finished
        return self.finished and self.finished.value

    def ask_to_stop(self) -> None:
        with suppress(OSError):
            self._input.close()

    def wait(self) -> None:
        """Stop the task and wait for its end. Every message is then in the queue."""
        self.ask_to_stop()
        self._popen.wait()
        self._listener.join()

    def kill(self) -> None:
        """Kill a task that has nothing to clean up, and drop its messages."""
        self._popen.kill()
        while self._listener.is_alive():
            self.receive(0.001)
        self.wait()


def serve(preloaded: str) -> None:
    """Run the task that arrives on standard input. `preloaded` is imported while it is awaited."""
    clock = Clock()
    pipe = os.fdopen(os.dup(1), "wb")
    # A plugin's prints must not get among the messages.
    os.dup2(2, 1)
    signal.signal(signal.SIGTERM, lambda *_: clock.request_stop())
    signal.signal(signal.SIGINT, lambda *_: clock.request_stop())

    def send(message: Any) -> None:
        with suppress(OSError):
            pickle.dump(message, pipe)
            pipe.flush()

    def watch(lifeline: int) -> None:
        os.read(lifeline, 1)
        clock.request_stop()

    # Cases hold no cycles, and scanning them for some took a fifth of the time.
    gc.set_threshold(200_000)
    # The task may be yet to come. A broken install is reported once it has.
    with suppress(ImportError):
        pkgutil.resolve_name(f"{preloaded}:")
    with suppress(EOFError, pickle.UnpicklingError):
        task, arguments = pickle.load(sys.stdin.buffer)
        # On Windows, a thread that is blocked on standard input hangs the import of some modules.
        lifeline = os.dup(0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        threading.Thread(target=watch, args=(lifeline,), daemon=True).start()
        work = pkgutil.resolve_name(task)
        gc.freeze()
        try:
            send(StopIteration(work(send, clock, *arguments)))
        except CannotRun as error:
            send(CannotRun(str(error)))
        except Interrupted:
            send(StopIteration())
    with suppress(OSError):
        pipe.close()
    # Python would otherwise scan all that is left for cycles, several times, as it exits.
    gc.freeze()
