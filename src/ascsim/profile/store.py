"""Writes and reads a profile's folder."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from ascsim.diagnose import destination
from ascsim.diagnose.output import replace_file
from ascsim.profile.model import SCHEMA, Launch, Profile
from ascsim.source.text import without_bom

FILE_NAME = "profile.json"
LARGEST_BYTES = 1 << 30


class ProfileError(Exception):
    """A profile is missing, damaged or too new. The message says which."""


class _Header(msgspec.Struct):
    schema: int


def save(profile: Profile, folder: Path) -> Path:
    """Replaces the folder's profile whole, and leaves its other files alone. Raises OSError."""
    destination.check(folder / FILE_NAME, destination.PROFILE)
    replace_file(folder / FILE_NAME, msgspec.json.encode(profile))
    return folder / FILE_NAME


def load(place: Path) -> Profile:
    """Reads a profile's folder, or its file."""
    path = place / FILE_NAME if place.is_dir() else place
    if not path.is_file():
        raise ProfileError(f"there is no profile in {place}; make one with `ascsim prof SOURCE --output {place}`")
    try:
        if path.stat().st_size > LARGEST_BYTES:
            raise ProfileError(f"{path} is larger than the {LARGEST_BYTES >> 30} GiB that a profile may be")
        content = without_bom(path.read_bytes())
        version = msgspec.json.decode(content, type=_Header).schema
        if version > SCHEMA:
            raise ProfileError(
                f"{path} has format version {version}, and this ascsim reads up to {SCHEMA}; install a newer ascsim"
            )
        profile = msgspec.json.decode(content, type=Profile)
        for fault in _faults(profile):
            raise ValueError(fault)
    except OSError as error:
        raise ProfileError(f"cannot read {path}: {error.strerror}") from None
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise ProfileError(f"{path} is damaged, or is no profile ({error}); run `ascsim prof` again") from None
    return profile


def _faults(profile: Profile) -> Iterator[str]:
    if profile.schema < 1:
        yield f"there is no format version {profile.schema}"
    if not all(0 <= index < len(profile.distinct) for index in profile.order):
        yield "it lists a launch that it does not hold"
    for launch in profile.distinct:
        yield from _faults_of_launch(launch)


def _faults_of_launch(launch: Launch) -> Iterator[str]:
    if launch.time_us <= 0 or not launch.cores:
        yield "a launch has no time or no cores"
    regions, sites = {None, *range(len(launch.regions))}, {None, *range(len(launch.sites))}
    if any(each.parent is not None and not 0 <= each.parent < index for index, each in enumerate(launch.regions)):
        yield "a region lies in one that it does not hold"
    if any(site.region not in regions for site in launch.sites):
        yield "a call lies in a region that it does not hold"
    spans = (span for timeline in launch.timelines for lane in timeline.spans.values() for span in lane)
    if any(span.site not in sites or span.waited_at not in sites for span in spans):
        yield "a timeline names a call that it does not hold"
