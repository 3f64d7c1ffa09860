"""Every kind of entry that a log can hold. A new file of `writes/` is registered by naming it here."""

from elokit.league.writes import (
    activities,
    cups,
    display,
    hiding,
    imports,
    invitations,
    players,
    pool_rules,
    reports,
    results,
    seasons,
    settings,
    starts,
    tokens,
    webhooks,
)

_SUBJECTS = (
    results,
    pool_rules,
    seasons,
    hiding,
    display,
    imports,
    cups,
    starts,
    settings,
    players,
    activities,
    tokens,
    invitations,
    reports,
    webhooks,
)

ACTIONS = {action.name: action for subject in _SUBJECTS for action in subject.ACTIONS}
