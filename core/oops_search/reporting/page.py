"""Puts the page together. Python draws the figures, and a script lists the entries."""

from oops_search.learning.experience import Experience
from oops_search.reporting import costs, gallery, lineage, weights
from oops_search.reporting.entries import Entries
from oops_search.reporting.markup import TEMPLATES


def page_of(experience: Experience, title: str) -> str:
    entries = Entries(experience)
    return TEMPLATES.get_template("page.html").render(
        title=title,
        plugins={need.plugin: need.version for need in experience.needs},
        problems=len(entries.records),
        solved=sum(record.solved for record in entries.records),
        words=len(experience.words),
        derived=sum(map(bool, entries.uses[: len(entries.records)])),
        costs=costs.Costs(entries.records),
        pictures=gallery.paint(experience, entries.records),
        moves=weights.moves(experience),
        lineage=lineage.lay_out(entries),
        data=entries.data(),
    )
