"""The finder's page."""

from collections.abc import Iterator

from gpdial.tasks.visual.finder.finder import Finder
from gpdial.tasks.visual.finder.game import SHOWN
from gpdial.tasks.visual.finder.replies import Reply
from gpdial.tasks.visual.questions import NO_ANSWER

from .views import Message, Move, Picture, View


class FindGame:
    def __init__(self, finder: Finder) -> None:
        self._finder, self._index, self._finding = finder, finder.index, finder.begin()
        self._recorded = False

    @property
    def is_over(self) -> bool:
        return self._finding.is_over

    def play(self, move: Move) -> None:
        finding = self._finding
        if move.undo is not None:
            finding.undo(move.undo)
        elif move.photo is not None:
            finding.pick(move.photo)
        elif move.option is not None:
            finding.answer(move.option)
        else:
            finding.say(move.text or "")
        if finding.found is not None and not self._recorded:
            self._recorded = True
            self._finder.record(finding)

    def view(self) -> View:
        finding, found = self._finding, self._finding.found
        shown = finding.candidates(SHOWN) if found is None else [(found, 1.0)]
        standing = (
            f"About {finding.in_the_running():,} of {len(self._index.paths):,} photos still fit"
        )
        last, ended = self._prompt(finding.question, finding.guess, finding.checking), self.is_over
        if found is not None:
            picture = self._picture(found)
            last = Message(by="system", text=f"Found it: {picture.name}", picture=picture)
            standing = "Your photo"
        elif not shown:
            last = Message(by="system", text="You have ruled out every photo. Undo a no.")
            standing = "No photo is left"
        return View(
            title="Think of a photo",
            text=last.text,
            messages=[*self._past(), last],
            standing=standing,
            hint="" if ended else "Click a photo to say that it is the one.",
            candidates=[
                self._picture(x).model_copy(
                    update={"chance": p, "mark": "meant" if x in (found, finding.guess) else ""}
                )
                for x, p in shown
            ],
            options=[] if ended else self._options(),
            placeholder="" if ended else "Or describe it in your own words",
            ended=ended,
        )

    def _options(self) -> list[tuple[int, str]]:
        if (asked := self._finding.question) is None:
            return [(0, "yes"), (1, "no"), (NO_ANSWER, "not sure")]
        denied, options = self._finding.denials.get(asked, ()), self._index.questions[asked].options
        return [*(x for x in enumerate(options) if x[0] not in denied), (NO_ANSWER, "I don't know")]

    def _prompt(self, question: int | None, guess: int | None, check: bool) -> Message:
        if question is None:
            return Message(by="system", text="Is it this one?", picture=self._picture(guess or 0))
        text = self._index.questions[question].text
        return Message(by="system", text=f"Just to check. {text}" if check else text)

    def _past(self) -> Iterator[Message]:
        for number, move in enumerate(self._finding.moves):
            yield self._prompt(move.question, move.photo, move.check)
            yield Message(
                by="user",
                text=move.said,
                understood=list(self._understood(move.reply)) if move.typed else [],
                undo=number if move.counts else None,
                undone=move.undone,
            )
            if not (move.counts or move.undone):
                yield Message(by="notice", text="I did not understand that.")

    def _understood(self, reply: Reply) -> Iterator[str]:
        if reply.verdict:
            yield f"Is it this one? {reply.verdict}"
        for own, sign, joint in ((reply.answers, "", " or "), (reply.denials, "not ", " nor ")):
            for number, options in own.items():
                question = self._index.questions[number]
                names = joint.join(question.options[x] for x in sorted(options))
                yield f"{question.text} {sign}{names or 'not known'}"
        for words, holds in reply.described:
            yield f"{'Looks like' if holds else 'Does not look like'}: {words}"

    def _picture(self, photo: int) -> Picture:
        index = self._index
        name = index.name_of(index.paths[photo]).encode(errors="replace").decode()
        return Picture(photo=photo, src=f"photos/{index.digests[photo]}", name=name)
