"""Faults that a test has ordered, and the calls that they hold."""

from dataclasses import dataclass
from threading import Event, Lock

from .wire import Call, Json, Refusal

KINDS = ("throttle", "error", "lose-reply", "hold-before", "hold-after")
THROTTLES = {"ec2": ("RequestLimitExceeded", 503), "iam": ("Throttling", 400)}


@dataclass
class Fault:
    kind: str
    action: str | None = None
    times: int = 1
    skip: int = 0
    code: str = "InternalError"
    status: int = 500

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise ValueError(f"a fault's kind is one of {KINDS}")

    def refusal(self, service: str) -> Refusal | None:
        if self.kind == "throttle":
            code, status = THROTTLES.get(service, ("ThrottlingException", 400))
            return Refusal(code, "Too many requests.", status)
        return Refusal(self.code, "A test ordered this error.", self.status) if self.kind == "error" else None


class Faults:
    def __init__(self) -> None:
        self._lock = Lock()
        self._waiting: list[Fault] = []
        self._held: list[tuple[Json, Event]] = []

    def add(self, fault: Fault) -> None:
        with self._lock:
            self._waiting.append(fault)

    def take(self, call: Call) -> Fault | None:
        """The first fault that is due at this call. One that names an action lets dry runs by."""
        with self._lock:
            for fault in self._waiting:
                named = fault.action == call.action and not call.dry_run
                if fault.times <= 0 or not (fault.action is None or named):
                    continue
                if fault.skip:
                    fault.skip -= 1
                else:
                    fault.times -= 1
                    return fault
        return None

    def hold(self, call: Call, fault: Fault) -> None:
        released = Event()
        with self._lock:
            self._held.append(({"action": call.action, "kind": fault.kind}, released))
        released.wait()

    def held(self) -> list[Json]:
        with self._lock:
            return [call for call, _ in self._held]

    def release(self) -> None:
        with self._lock:
            while self._held:
                self._held.pop()[1].set()

    def clear(self) -> None:
        with self._lock:
            self._waiting.clear()
        self.release()
