"""Looking into a saved file as a curious person would."""

import io
from zipfile import ZipFile

import numpy as np
import polars as pl


def all_text(path):
    """Every member, unpacked, with its numbers spelled out."""
    parts = []
    with ZipFile(path) as file:
        for name in file.namelist():
            content = io.BytesIO(file.read(name))
            if name.endswith(".parquet"):
                parts.append(pl.read_parquet(content).write_csv())
            elif name.endswith(".npy"):
                parts.append(str(np.load(content).round(6).tolist()))
            else:
                parts.append(content.read().decode())
    return "\n".join(parts)
