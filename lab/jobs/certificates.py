"""A Dask configuration whose scheduler, workers and clients accept only each other, over TLS."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

from lab.i18n.text import msg
from lab.jobs.cluster import NEEDS_EXTRA
from lab.notices import UserError

_VALID = timedelta(days=3653)


def write_configuration(path: Path) -> None:
    """It holds the certificate and the key themselves, so that this one file can be copied to any place."""
    certificate, key = _self_signed()
    roles = {role: {"cert": certificate, "key": key} for role in ("scheduler", "worker", "client")}
    # Dask opens its HTTP ports in any case, and asks for no certificate there.
    no_pages: dict[str, object] = {"http": {"routes": []}}
    settings = {
        "comm": {"require-encryption": True, "default-scheme": "tls", "tls": {"ca-file": certificate, **roles}},
        "scheduler": no_pages,
        "worker": no_pages,
    }
    try:
        path.touch(0o600, exist_ok=False)
        path.write_text(json.dumps({"distributed": settings}, indent=2), encoding="ascii")
    except FileExistsError:
        raise UserError(msg("{file} is there already. Choose another name.", file=path)) from None
    except OSError as error:
        raise UserError(msg("{file} cannot be written: {reason}.", file=path, reason=error.strerror)) from None


def _self_signed() -> tuple[str, str]:
    """Dask's own `Security.temporary` would stop a cluster after a year."""
    try:
        from cryptography import x509
        from cryptography.hazmat.primitives import hashes
        from cryptography.hazmat.primitives.asymmetric import ec
        from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
    except ImportError:
        raise UserError(NEEDS_EXTRA) from None
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=Holdout Lab cluster")
    certificate = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=now - timedelta(days=1),  # another computer's clock may be behind
        not_valid_after=now + _VALID,
    ).sign(key, hashes.SHA256())
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return certificate.public_bytes(Encoding.PEM).decode(), private.decode()
