"""Text in the reader's language, from gettext catalogs."""
