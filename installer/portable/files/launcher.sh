#!/bin/sh
here=$(dirname "$0")
# macOS would ask about each of the several hundred libraries in this folder, after the user has allowed this file.
if [ "$(uname)" = Darwin ] && xattr -p com.apple.quarantine "$here/program/@PYTHON@" >/dev/null 2>&1; then
  xattr -dr com.apple.quarantine "$here"
fi
exec "$here/program/@PYTHON@" -I -X utf8 -m lab.cli.portable "$@"
