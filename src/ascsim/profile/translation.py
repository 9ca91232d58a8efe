"""A profile is stored in English, so that it can be shown in any language."""

from msgspec.structs import replace

from ascsim.language import chosen, retold
from ascsim.profile.model import Launch, Profile


def in_chosen_language(profile: Profile) -> Profile:
    if chosen() == "en":
        return profile
    machine = replace(profile.machine, note=retold(profile.machine.note))
    return replace(profile, machine=machine, distinct=[*map(_launch, profile.distinct)])


def _launch(launch: Launch) -> Launch:
    return replace(
        launch,
        notes=[*map(retold, launch.notes)],
        advice=[replace(each, message=retold(each.message), evidence=retold(each.evidence)) for each in launch.advice],
        sites=[replace(each, call=retold(each.call), detail=retold(each.detail)) for each in launch.sites],
    )
