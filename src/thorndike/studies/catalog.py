"""The library's studies, by name."""

import importlib
import pkgutil

from thorndike import studies
from thorndike.engine.settings import OUR_SETTINGS
from thorndike.studies.study import Study

for module in pkgutil.walk_packages(studies.__path__, f"{studies.__name__}."):
    importlib.import_module(module.name)

STUDIES: dict[str, type[Study]] = {
    cls.name: cls
    for cls in sorted(OUR_SETTINGS.values(), key=lambda cls: cls.__module__)
    if issubclass(cls, Study) and cls.name
}
