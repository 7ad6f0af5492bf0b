"""Settings in which one parameter is free to vary."""

from clusterapp.errors import ParameterError
from clusterapp.project.runs import Settings


def unpinned(settings: Settings, name: str) -> Settings:
    """`settings` without placed centres, if those would decide the value of `name`."""
    specs = settings.parameters.specs()
    placed = [each for each, spec in specs.items() if spec.kind == "centers"]
    if (now := getattr(settings.parameters, name)) is None:
        return settings
    try:
        pinned = getattr(settings.changed(**{name: now + 1}).parameters, name) == now
    except ParameterError:
        return settings
    return settings.changed(**dict.fromkeys(placed)) if pinned else settings
