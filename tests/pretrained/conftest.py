from tests.cli.conftest import command, refusal  # noqa: F401
from tests.export.test_script import check  # noqa: F401
from tests.pretrained.kit import installed_models  # noqa: F401
