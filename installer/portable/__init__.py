"""The portable folder: conda-forge's Python through micromamba, the locked wheels through uv, and the models."""
