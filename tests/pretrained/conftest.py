from tests.cli.conftest import command  # noqa: F401
from tests.pretrained.kit import installed_models  # noqa: F401
