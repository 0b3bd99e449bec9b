"""Networks that others have trained, which turn a photo or a sentence into features."""

from lab.pretrained.install import NotInstalled, Status, download, install_from, status

__all__ = ["NotInstalled", "Status", "download", "install_from", "status"]
