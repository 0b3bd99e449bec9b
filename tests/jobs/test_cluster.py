"""A real Dask scheduler and two workers, on loopback."""

import json
import os
import socket
import ssl
import subprocess
import sys
from contextlib import ExitStack, suppress
from unittest.mock import Mock
from urllib.parse import urlsplit

import numpy as np
import psutil
import pytest
from dask import config
from distributed import Security

from lab.cli.main import main
from lab.jobs import cluster
from lab.jobs.pool import Pool
from lab.notices import UserError
from lab.paths import APP_ROOT
from lab.workspace.analyses import run_folds
from lab.workspace.workspace import Workspace
from tests.browser.harness import free_port
from tests.kit import cross_validated, edit, experiment, trained, until

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def free_address(scheme="tcp"):
    return f"{scheme}://127.0.0.1:{free_port()}"


@pytest.fixture
def certificates(tmp_path, monkeypatch):
    """For this process and those that it starts."""
    main(["certificates", str(file := tmp_path / "cluster.json")])
    monkeypatch.setenv("DASK_CONFIG", str(file))
    monkeypatch.setitem(config.config, "distributed", config.collect([str(file)])["distributed"])
    config.update(config.config, config.merge(*config.defaults), priority="old")
    return file


def tls_context(file):
    tls = json.loads(file.read_text())["distributed"]["comm"]["tls"]
    security = Security(
        tls_ca_file=tls["ca-file"], tls_client_cert=tls["client"]["cert"], tls_client_key=tls["client"]["key"]
    )
    return security.get_connection_args("client")["ssl_context"]


def is_greeted(address, context):
    """Dask speaks first, to whoever it lets in."""
    with (
        suppress(ssl.SSLError, ConnectionError),
        socket.create_connection(("127.0.0.1", urlsplit(address).port)) as link,
    ):
        if context:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE  # only the server's answer matters here
            with context.wrap_socket(link) as secured:
                return bool(secured.recv(8))
        link.sendall(bytes(64))
        return link.recv(8)[:1] not in (b"", b"\x15")  # the latter starts a TLS alert
    return False


@pytest.fixture
def dask():
    def start(*words):
        process = psutil.Popen(
            [sys.executable, "-m", "dask", *words, *LOOPBACK], cwd=APP_ROOT, stderr=subprocess.DEVNULL
        )
        stack.callback(end, process)
        return process

    def end(process):
        with suppress(psutil.NoSuchProcess):
            process.kill()
        process.wait()

    with ExitStack() as stack:
        yield start


def test_a_tls_cluster_admits_only_its_own_and_survives_a_killed_worker_with_the_same_numbers(
    dask, certificates, tmp_path, monkeypatch
):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 60)
    address, pool = free_address("tls"), Pool(1, ("lab.models.network.trainer",))
    dask("scheduler", "--protocol", "tls", "--port", address.rpartition(":")[2])
    for _ in range(2):
        dask("worker", address, "--no-nanny", "--nthreads", "1", "--local-directory", str(tmp_path))
    pool.set_backend(backend := cluster.Cluster(address, pool.modules))
    try:
        until(lambda: pool.width == 2)
        main(["certificates", str(foreign := tmp_path / "foreign.json")])
        for door in (address, *backend.addresses):
            contexts = (tls_context(certificates), tls_context(foreign), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), None)
            assert [is_greeted(door, context) for context in contexts] == [True, False, False, False]
        workspace, spec = Workspace(pool), experiment(layers=(7, 5), epochs=100, dropout=0.1, seed=74)
        edit(workspace, spec)
        workspace.set_speed("medium")
        workspace.train()
        until(lambda: workspace.state.run.step > 10)

        def who_trains():
            import os

            from lab.experiment.worker import _pipelines

            return os.getpid(), bool(_pipelines._kept)

        def trainers():
            return [process for process, trains in backend.client.run(who_trains).values() if trains]

        until(trainers)
        workspace.set_speed("slow")
        until(lambda: [psutil.Process(process).kill() for process in trainers()[:1]])
        assert workspace.state.run.step < 100
        workspace.set_speed("full")
        until(lambda: not workspace.state.training)
        np.testing.assert_array_equal(workspace.state.run.curves, trained(spec)[1].curves[0].astype(np.float32))
        assert pool.width == 1 and not pool.worker_ids
        run_folds(workspace)
        until(lambda: not workspace.tasks.find("cross_validation").running)
        assert workspace.project.cross_validation.summary == cross_validated(spec).summary
    finally:
        pool.close()


@pytest.mark.parametrize("words", [["--no-browser"], ["run", "moons"]])
def test_an_unreachable_scheduler_or_a_missing_extra_is_named(words, capsys, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    address = free_address()
    for message in (f"No Dask scheduler answers at {address}", 'pip install ".[cluster]"'):
        with pytest.raises(SystemExit, match="2"):
            main([*words, "--cluster", address])
        assert message in capsys.readouterr().err
        monkeypatch.setitem(sys.modules, "distributed", None)


@pytest.fixture
def client(monkeypatch):
    """Stands in for Dask's, so that nothing is contacted or looked up even if a check fails."""
    monkeypatch.setattr("distributed.Client", stand_in := Mock(side_effect=OSError))
    monkeypatch.setattr(socket, "getaddrinfo", look_up := Mock(side_effect=OSError))
    yield stand_in
    look_up.assert_not_called()


@pytest.mark.parametrize("words", [["--no-browser"], ["run", "moons"]])
@pytest.mark.parametrize(
    ("address", "reason"),
    [
        ("tcp://192.0.2.1:8786", "Without TLS"),
        ("192.0.2.1:8786", "Without TLS"),
        ("ws://scheduler.invalid", "Without TLS"),
        ("tcp://0.0.0.0:8786", "Without TLS"),
        ("tcp://[2001:db8::1]:8786", "Without TLS"),
        ("tcp://127.0.0.1.invalid:8786", "Without TLS"),
        ("tcp://localhost:1@scheduler.invalid:8786", "Without TLS"),
        ("tls://scheduler.invalid:8786", "Set DASK_CONFIG"),
    ],
)
def test_a_cluster_beyond_this_computer_is_refused_without_certificates(client, capsys, words, address, reason):
    with pytest.raises(SystemExit, match="2"):
        main([*words, "--cluster", address])
    assert reason in capsys.readouterr().err
    client.assert_not_called()


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:8786", "localhost:8786", "tcp://[::1]:8786"])
def test_a_plain_scheduler_must_listen_on_this_computer_alone(client, address):
    client.side_effect, connected = None, client.return_value
    connected.nthreads.return_value, connected.scheduler_info.return_value = {}, {"address": "tcp://127.0.0.1:8786"}
    cluster.Cluster(address, ()).close()
    connected.scheduler_info.return_value = {"address": "tcp://192.0.2.1:8786"}
    with pytest.raises(UserError, match="Without TLS"):
        cluster.Cluster(address, ())
    assert connected.close.call_count == 2


def test_the_certificates_are_private_and_never_replaced(certificates, capsys):
    written = certificates.read_bytes()
    assert os.name != "posix" or certificates.stat().st_mode & 0o777 == 0o600
    for file, reason in ((certificates, "there already"), (certificates.parent / "no" / "x", "cannot be written")):
        with pytest.raises(SystemExit, match="2"):
            main(["certificates", str(file)])
        assert reason in capsys.readouterr().err
    assert certificates.read_bytes() == written
