"""The entry point: exit statuses, and messages on standard error."""

import gc
import io
import logging
import signal
import sys
import traceback

from ..sim.errors import InputError, RunError

BAD_INPUT, FAILED_WHILE_RUNNING = 2, 3


class _Once(logging.Filter):
    """Each case of a campaign, and each voyage that it replays, would repeat the scenario's notes."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        is_new = (message := record.getMessage()) not in self._said
        self._said.add(message)
        return is_new


def main() -> None:
    # A command imports a few hundred thousand objects that all stay alive, so searching them is wasted time.
    gc.set_threshold(200_000)
    if hasattr(signal, "SIGPIPE"):  # a closed pipe must not pass for a failed requirement
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # names and CSV are UTF-8, whatever the locale
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # to stop workers, as on Ctrl-C
    logging.getLogger("distributed.client").disabled = True  # a lost scheduler is reported once, as an error
    handler, log = logging.StreamHandler(), logging.getLogger("offing")
    handler.addFilter(_Once())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    from .commands import app

    try:
        app(prog_name="offing")
    except (InputError, RunError, OSError) as error:
        sys.stderr.write(f"Error: {error}\n")
        sys.exit(BAD_INPUT if isinstance(error, InputError) else FAILED_WHILE_RUNNING)
    except Exception:
        traceback.print_exc()  # a bug in Offing, which must not pass for a failed requirement
        sys.exit(FAILED_WHILE_RUNNING)
    finally:
        gc.freeze()  # or the interpreter's exit would search them after all


if __name__ == "__main__":
    main()
