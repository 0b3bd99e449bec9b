"""Workers on a Dask cluster. Each Dask worker process takes one job at a time, like a local one."""

import asyncio
import logging
import pickle
import re
import threading
import time
import uuid
from collections.abc import Callable, Iterable
from concurrent.futures import wait
from contextlib import suppress
from functools import partial
from typing import Any

from lab.i18n.text import msg
from lab.jobs.backend import Backend, Worker, WorkerLost
from lab.jobs.serialization import pickled_parts, result_of
from lab.notices import UserError

CONNECT_SECONDS = 5
TIMEOUT_SECONDS = 30  # for a worker to appear or restart
_POLL_SECONDS = 0.25
NEEDS_EXTRA = msg('A cluster needs more libraries. In the lab\'s folder, run: pip install ".[cluster]"')
_ON_THIS_COMPUTER = re.compile(r"(\w+://)?(localhost|127(\.(25[0-5]|2[0-4]\d|1?\d?\d)){3}|\[::1\])(:\d+)?", re.ASCII)


def _refuse_if_open(address: str) -> None:
    """Judged by its text alone, as a name may point elsewhere a moment later."""
    if not (address.startswith("tls://") or _ON_THIS_COMPUTER.fullmatch(address)):
        text = msg(
            "Without TLS, anyone on the network can run programs on the cluster at {address}, and on this computer. "
            "Run 'holdout-lab certificates cluster.json' and use a tls:// address, as docs/hosting.md shows.",
            address=address,
        )
        raise UserError(text)


def _task() -> Callable[[tuple[str, ...], bytes], bytes | None]:
    """An inner function is pickled by value, so Dask's scheduler does not need the lab installed."""

    def holdout_lab(modules: tuple[str, ...], job: bytes) -> bytes | None:
        import pickle
        import threading

        try:
            from lab.jobs.preload import load_libraries
            from lab.jobs.serialization import run_job

            if not hasattr(thread := threading.current_thread(), "loaded"):  # OpenMP's limit is per thread
                load_libraries(modules)
                thread.loaded = True  # type: ignore[attr-defined]
        except ImportError:
            return None
        return b"".join(run_job(lambda: pickle.loads(job)()))

    return holdout_lab


class _DaskWorker(Worker):
    def __init__(self, cluster: "Cluster", address: str) -> None:
        self._cluster, self._address = cluster, address
        self._busy = self._killed = False

    def run(self, job: Callable[[], Any]) -> Any:
        cluster, work = self._cluster, b"".join(pickled_parts(job))
        self._busy = True
        try:
            client = cluster.client
            future = asyncio.run_coroutine_threadsafe(self._submit(client, work), client.loop.asyncio_loop)
            while not wait([future], _POLL_SECONDS).done:
                if self._killed or self._address not in cluster.addresses or cluster.client is not client:
                    future.cancel()
                    raise WorkerLost
            reply = future.result()
        except Exception as error:  # a job's own error is inside its reply, so this one is Dask's
            raise WorkerLost from error
        finally:
            self._busy = False
        if reply is None:
            raise UserError(
                msg(
                    "The worker at {address} does not have Holdout Lab. Install it there, as on this computer.",
                    address=self._address,
                )
            )
        return result_of(pickle.loads(reply))

    async def _submit(self, client: Any, work: bytes) -> bytes | None:
        """On the client's own event loop, as each call from another thread costs a millisecond."""
        key = f"holdout-lab-{uuid.uuid4().hex}"
        future = client.submit(_task(), self._cluster.modules, work, key=key, workers=[self._address])
        try:
            return await client.gather(future, asynchronous=True)
        finally:
            future.release()

    def kill(self) -> None:
        self._killed = True
        threading.Thread(target=self._cluster.release, args=(self._address, self._busy), daemon=True).start()


class Cluster(Backend):
    def __init__(self, address: str, modules: tuple[str, ...]) -> None:
        _refuse_if_open(address)
        try:
            import dask
            import distributed
        except ImportError:
            raise UserError(NEEDS_EXTRA) from None
        if address.startswith("tls://") and not dask.config.get("distributed.comm.tls.client.cert"):
            raise UserError(
                msg("A tls:// address needs certificates. Set DASK_CONFIG to the file from 'holdout-lab certificates'.")
            )
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "100GB"})
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # the lab reports its failures as notices
        self._address, self.modules = address, modules
        self._new_client = partial(distributed.Client, address, timeout=CONNECT_SECONDS, set_as_default=False)
        try:
            self.client = self._connect()
            self._set_addresses(self.client.nthreads())
        except UserError:
            raise
        except Exception:  # a wrong address fails in many ways
            text = msg(
                "No Dask scheduler answers at {address}. Start one as docs/hosting.md shows, and give the address "
                "that it prints. With a tls:// address, it must have the same certificates as the lab.",
                address=address,
            )
            raise UserError(text) from None
        self._in_use: set[str] = set()
        self._lock, self._closed = threading.Lock(), threading.Event()
        threading.Thread(target=self._poll_addresses, daemon=True).start()

    def start_worker(self) -> Worker:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while time.monotonic() < deadline and not self._closed.is_set():
            with self._lock:
                self._in_use &= self.addresses
                address = min(self.addresses - self._in_use, default=None)
                self._in_use |= {address} if address else set()
            if address is None:
                self._closed.wait(_POLL_SECONDS)
                continue
            try:
                (worker := _DaskWorker(self, address)).run(int)  # loads the libraries
                return worker
            except (WorkerLost, UserError) as error:
                self._closed.wait(_POLL_SECONDS)
                self.release(address, busy=False)
                if isinstance(error, UserError):
                    raise
        text = msg(
            "The cluster at {address} has no workers, or no longer answers. "
            "Start some with 'dask worker {address}', then try again.",
            address=self._address,
        )
        raise UserError(text)

    def release(self, address: str, busy: bool) -> None:
        """A running Dask task cannot be interrupted, so its worker is restarted."""
        if busy and not self._closed.is_set():
            with suppress(Exception):
                self.client.restart_workers([address], timeout=TIMEOUT_SECONDS, raise_for_error=False)
        with self._lock:
            self._in_use.discard(address)

    def close(self) -> None:
        self._closed.set()
        with suppress(Exception):
            self.client.close(timeout=2)

    def _connect(self) -> Any:
        client = self._new_client()
        try:
            _refuse_if_open(client.scheduler_info()["address"])  # reached on loopback, it may still listen everywhere
        except UserError:
            client.close()
            raise
        return client

    def _poll_addresses(self) -> None:
        """Track the workers that join and leave, and reconnect if Dask's scheduler restarts."""
        while not self._closed.wait(_POLL_SECONDS):
            try:
                if self.client.status == "closed":
                    self.client = self._connect()
                self._set_addresses(self.client.nthreads(callback_timeout=CONNECT_SECONDS))
            except Exception:
                self._set_addresses(())

    def _set_addresses(self, addresses: Iterable[str]) -> None:
        self.addresses = set(addresses)
        self.width = max(1, len(self.addresses))
