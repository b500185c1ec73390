"""A document as JSON."""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from batch2048 import __version__
from batch2048.analysis.document import Document


def as_json(document: Document, command: str) -> str:
    fields = {"command": command, "version": __version__, "headline": document.headline, **document.data}
    return json.dumps(_plain(fields), indent=2) + "\n"


def _plain(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value
