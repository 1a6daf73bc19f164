"""The causes that a diagnosis can name. Each is one Markdown file here: TOML between `+++` lines, then its answer."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files

NONE = "none"  # the label of a post that should get no reply


@dataclass(frozen=True)
class Cause:
    id: str
    title: str
    summary: str
    suspicion: str  # the cause in a sentence, for when it is only one of the suspects
    first_step: str  # a template for what to try then; it comes out empty where the cause is impossible
    # Phrases that tools typically print, " ... " standing for a gap. The model learns how far to trust each.
    signs: tuple[str, ...]
    common_signs: tuple[str, ...]  # those that software without CUDA prints too
    template: str


def _read(cause_id: str, source: str) -> Cause:
    _, header, template = source.split("+++\n", 2)
    fields = tomllib.loads(header)
    signs = tuple(fields["signs"]), tuple(fields.get("common_signs", ()))
    suspect = fields["suspicion"], fields["first_step"]
    return Cause(cause_id, fields["title"], fields["summary"], *suspect, *signs, template)


CAUSES = {
    cause.id: cause
    for cause in (
        _read(path.name.removesuffix(".md"), path.read_text("utf-8"))
        for path in sorted(files(__name__).iterdir(), key=lambda path: path.name)
        if path.name.endswith(".md")
    )
}
