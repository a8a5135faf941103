"""The operator's routes. The guard lets no one else reach them. Most run in threads."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse, PlainTextResponse, Response, StreamingResponse

from gpdial.ontology.pydial_format.words_file import known_values
from gpdial.support.errors import InputError, nearest

from . import schemas
from .forgetting import Forgetter
from .meanings import likeliest_meaning, meanings
from .metrics import Metrics, store_counts
from .pages import page_file
from .refusal import Refusal
from .service import Service
from .store.reports import Reports
from .store.synonyms import Synonyms
from .store.tables import storable
from .store.versions import Versions

Days = Annotated[int, Query(ge=1, le=36_500)]
_FORGETTING: dict[str, Any] = {
    "response_model": schemas.Forgotten,
    "responses": {202: {"model": schemas.Forgotten, "description": "Something is left"}},
}


def operator_routes(service: Service, forgetter: Forgetter) -> APIRouter:
    routes, database = APIRouter(), service.store.database
    reports = Reports(database)

    @routes.get("/admin", include_in_schema=False)
    def operators_page() -> Response:
        return page_file("admin.html")

    @routes.get("/admin/report")
    def report(days: Days = 30) -> dict[str, Any]:
        overview = reports.overview(days)
        choices = {name: meanings(x.english.phrases) for name, x in service.bot.pipelines.items()}
        for miss in overview["unheard"]:
            own = choices.get(miss["domain"], [])
            miss["meaning"] = likeliest_meaning(miss["words"], miss["next_wish"], own)
        return overview | {"meanings": choices}

    @routes.get("/admin/dialogues")
    def search_dialogues(search: str = "", before: float | None = None) -> list[dict[str, Any]]:
        return reports.search(storable(search.strip()), before)

    @routes.get("/admin/dialogues/{id}")
    def read_dialogue(id: str) -> list[dict[str, Any]]:
        if not (turns := reports.transcript(storable(id))):
            raise Refusal(404, "No words are kept of such a dialogue.")
        return turns

    @routes.get("/admin/turns.csv", response_class=PlainTextResponse)
    def export_turns(days: Days = 30) -> Response:
        return StreamingResponse(reports.csv(days), media_type="text/csv")

    @routes.post("/admin/synonyms", status_code=204)
    async def teach_synonym(synonym: schemas.Synonym) -> None:
        _check(synonym, service)
        words = storable(" ".join(synonym.words.lower().split()))
        Synonyms(database).teach(synonym.domain, words, synonym.slot, synonym.value)
        await service.refresh()

    @routes.post("/admin/rollback", status_code=204)
    async def roll_back(rollback: schemas.Rollback) -> None:
        Versions(database).roll_back(rollback.version)
        await service.refresh()

    @routes.delete("/users/{user:path}", **_FORGETTING)
    def forget_user(user: str) -> Response:
        return _forgotten(forgetter.user(user))

    @routes.delete("/admin/dialogues/{id}", **_FORGETTING)
    def forget_dialogue(id: str) -> Response:
        return _forgotten(forgetter.dialogue(storable(id)))

    @routes.delete("/admin/bookings/{key}", **_FORGETTING)
    def forget_booking(key: str) -> Response:
        return _forgotten(forgetter.booking(storable(key)))

    @routes.get("/export", response_class=PlainTextResponse)
    def export_users() -> Response:
        """Users' dialogues as JSON Lines, for `pydial adapt fit`."""
        return StreamingResponse(service.users.export(), media_type="text/plain")

    @routes.get("/metrics", response_class=PlainTextResponse)
    async def metrics() -> Response:
        store_counts(service.counts, database)
        return Response(Metrics(service.store).text(), media_type="text/plain; version=0.0.4")

    return routes


def _check(synonym: schemas.Synonym, service: Service) -> None:
    pipelines, slot, value = service.bot.pipelines, synonym.slot, synonym.value
    if not synonym.words.strip():
        raise InputError("A synonym needs some words.")
    if synonym.domain not in pipelines:
        raise InputError(f"There is no such domain. {nearest(synonym.domain, pipelines)}")
    domain = pipelines[synonym.domain].domain
    if slot is not None and slot not in (slots := [*domain.requestable, *domain.values]):
        raise InputError(f"{domain.name} has no such slot. {nearest(slot, slots)}")
    if slot and value is not None and value not in (values := known_values(domain, slot)):
        raise InputError(f"{slot} has no such value. {nearest(value, values, 30)}")


def _forgotten(result: schemas.Forgotten) -> Response:
    return JSONResponse(result.model_dump(), 200 if result.complete else 202)
