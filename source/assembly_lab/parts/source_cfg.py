"""What lets a config of gears take its dimensions from the user's own parts."""

from __future__ import annotations

from pathlib import Path

from isaaclab.utils import configclass

from assembly_lab.config.data import plain
from assembly_lab.errors import InputError
from assembly_lab.parts.source import Source, known_source, read_source, with_clearance
from assembly_lab.parts.train import Train


@configclass
class SourcedCfg:
    """Dimensions that are generated, unless :attr:`source` is set. Then they are set to what was measured.

    Only ``clearance_m`` can be changed after that, which resizes the shafts' colliders.
    """

    source: str | None = None
    """A folder that ``assembly-lab parts`` wrote."""
    source_files_sha256: tuple[str, ...] | None = None
    """The digests of the CAD files. This and the next are filled in, so that runs and manifests record them."""
    source_sha256: str | None = None
    """The digest of the measured parts."""
    clearance_m: float = 0.0005
    """Diametral. However a gear is turned, it can move across its shaft by 75% to 100% of this, in any direction."""

    def measured_fields(self, source: Source) -> dict[str, object]:
        """The value of each dimension for these parts, ``clearance_m`` among them."""
        raise NotImplementedError

    def load_source(self) -> None:
        """Take the dimensions from the folder, unless they are from those parts already."""
        if self.source is None:
            self.source_files_sha256 = self.source_sha256 = None
            return
        source = read_source(Path(str(self.source)).expanduser().absolute())
        measured, stock = self.measured_fields(source), type(self)()
        if self.source_sha256 != source.sha256:
            for name, value in measured.items():
                if self.source_sha256 or plain(getattr(self, name)) == plain(getattr(stock, name)):
                    setattr(self, name, value)
        self.source, self.source_files_sha256, self.source_sha256 = (
            str(source.folder),
            source.files_sha256,
            source.sha256,
        )
        for name, value in measured.items():
            if name != "clearance_m" and plain(getattr(self, name)) != plain(value):
                raise InputError(
                    f"env.parts.{name} is {getattr(self, name)}, but the parts in {self.source} measure {value}. With "
                    "env.parts.source, only clearance_m can be set. Change the CAD files, and measure them again."
                )

    def measured(self) -> Source | None:
        """The user's parts, once :meth:`load_source` has run."""
        return known_source(self.source, self.source_sha256) if self.source and self.source_sha256 else None

    def measured_train(self) -> Train | None:
        """Their train, with :attr:`clearance_m` if that is not the measured one."""
        if (source := self.measured()) is None:
            return None
        as_drawn = self.clearance_m == self.measured_fields(source)["clearance_m"]
        return source.train if as_drawn else with_clearance(source.train, self.clearance_m)


def micrometres(length_m: float) -> float:
    """A measured length as a config records it."""
    return round(length_m, 6)
