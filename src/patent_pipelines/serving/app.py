"""A batch endpoint, a file endpoint, a health check and one page."""

import io
import socket
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from ipaddress import ip_address
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import anyio
import click
import pyarrow as pa
import uvicorn
from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect

from patent_pipelines.advice.adviser import Adviser
from patent_pipelines.advice.layout import Classified
from patent_pipelines.advice.records import records
from patent_pipelines.advice.writers import WRITERS
from patent_pipelines.corpus.schema import conform
from patent_pipelines.errors import UserError
from patent_pipelines.parallel import workers
from patent_pipelines.serving.messages import (
    MOST_DOCUMENTS,
    MOST_WITH_EVIDENCE,
    Answer,
    Batch,
    Upload,
)
from patent_pipelines.serving.queue import LargeRequestQueue
from patent_pipelines.sources.members import DAMAGE, unpacks_within
from patent_pipelines.sources.options import IngestOptions
from patent_pipelines.sources.rows import read_rows

LARGEST_BODY, LARGEST_UNPACKED, MOST_ROWS = 20 << 20, 100 << 20, 20_000
MOST_CONNECTIONS = 1000
LIMITS = {
    "bytes": LARGEST_BODY,
    "unpacked_bytes": LARGEST_UNPACKED,
    "documents": MOST_DOCUMENTS,
    "file_rows": MOST_ROWS,
    "with_evidence": MOST_WITH_EVIDENCE,
}
_DESCRIPTION = (
    "A request may have {bytes:,} bytes and {documents:,} documents, or a file of {file_rows:,} "
    "rows and {unpacked_bytes:,} bytes unpacked. With evidence, either may have {with_evidence}."
).format_map(LIMITS)
# The page can load nothing from elsewhere, and send nothing there.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:"
)
_FILE = {
    "required": True,
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}


def create_app(adviser: Adviser, hosts: list[str]) -> FastAPI:
    """It answers only under the names `hosts`, so that no other site's page can read from it."""
    # FastAPI's own documentation pages load scripts from the internet.
    about = {
        "title": "patent-pipelines",
        "version": version("patent-pipelines"),
        "description": _DESCRIPTION,
    }
    app = FastAPI(**about, docs_url=None, redoc_url=None)  # type: ignore[arg-type]
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=LARGEST_BODY)
    app.add_middleware(LargeRequestQueue, workers(), LARGEST_BODY, ["/classify/file"])
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts)
    app.add_exception_handler(UserError, lambda _, error: JSONResponse({"detail": str(error)}, 422))
    half_character = JSONResponse({"detail": "The text has half a surrogate pair."}, 422)
    app.add_exception_handler(UnicodeEncodeError, lambda _, __: half_character)
    app.add_exception_handler(ClientDisconnect, lambda _, __: Response(status_code=400))
    app.add_exception_handler(RequestValidationError, _invalid)
    working, classifier = anyio.CapacityLimiter(workers()), adviser.classifier

    @app.get("/health")
    async def health() -> dict[str, Any]:
        facts = {"levels": classifier.levels, "text_field": adviser.text_field, "limits": LIMITS}
        return {"status": "ok", **adviser.provenance, **facts}

    @app.post("/classify", response_model=Answer)
    async def classify(batch: Batch) -> Response:
        """Suggestions at each level for each document, in the order given."""
        _limit(len(batch.documents), batch.evidence)
        return JSONResponse(await anyio.to_thread.run_sync(answer, adviser, batch, limiter=working))

    @app.post("/classify/file", response_class=Response, openapi_extra={"requestBody": _FILE})
    async def classify_file(request: Request, upload: Annotated[Upload, Query()]) -> Response:
        """The body is any file that `classify` reads. It comes back with the suggestions added."""
        content = await request.body()
        table = await anyio.to_thread.run_sync(
            _classified, adviser, content, upload, limiter=working
        )
        name = {"Content-Disposition": f'attachment; filename="classified.{upload.format}"'}
        return Response(table, headers=name, media_type="application/octet-stream")

    for route, name, kind in [
        ("/", "page.html", "html"),
        ("/page.js", "page.js", "javascript"),
        ("/page.css", "page.css", "css"),
    ]:
        content = Path(__file__).with_name(name).read_bytes()
        page = partial(_static, content, f"text/{kind}")
        app.add_route(route, page, ["GET"], include_in_schema=False)
    return app


def answer(adviser: Adviser, batch: Batch) -> dict[str, Any]:
    given = [document.model_dump() for document in batch.documents]
    table = pa.Table.from_pylist(
        [each | {"id": None if each["id"] is None else str(each["id"])} for each in given]
    )
    advice = adviser.advise(conform(table, only=adviser.classifier.featuriser.columns), batch)
    results = zip(given, records(advice, adviser, batch), strict=True)
    return adviser.provenance | {"results": [{"id": own["id"]} | found for own, found in results]}


def serve(adviser: Adviser, host: str, port: int) -> None:
    family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    with socket.create_server(address[:2], family=family) as listener:
        # The first answer loads the compiled kernels, which no client should wait for.
        warming = {"documents": [{adviser.text_field: "A pump with a valve."}], "evidence": True}
        answer(adviser, Batch.model_validate(warming))
        is_local, name = ip_address(address[0]).is_loopback, f"[{host}]" if ":" in host else host
        app = create_app(adviser, [name, "localhost", "127.0.0.1"] if is_local else ["*"])
        click.echo(
            f"Open http://{name}:{listener.getsockname()[1]}/ in a browser. Ctrl-C stops it."
        )
        config = uvicorn.Config(app, log_level="warning", limit_concurrency=MOST_CONNECTIONS)
        uvicorn.Server(config).run([listener])


def _classified(adviser: Adviser, content: bytes, upload: Upload) -> bytes:
    classifier, parts, count, size = adviser.classifier, [], 0, 0
    too_large = HTTPException(413, f"The limit is {LARGEST_UNPACKED >> 20} MB unpacked.")
    with TemporaryDirectory() as scratch:
        (path := Path(scratch) / "file").write_bytes(content)
        try:
            with suppress(*DAMAGE):  # Reading it names the fault.
                if not unpacks_within(path, LARGEST_UNPACKED, Path(scratch)):
                    raise too_large
            for rows in read_rows(
                [path], classifier.featuriser.columns, classifier.language, IngestOptions()
            ):
                _limit(count := count + len(rows.cells), upload.evidence)
                if (size := size + rows.documents.nbytes) > LARGEST_UNPACKED:
                    raise too_large
                parts.append(rows)
        except UserError as error:
            raise HTTPException(422, str(error).replace(str(path), "the file")) from None
    WRITERS[f".{upload.format}"](
        Classified.of(parts, adviser, upload, upload.long), stream := io.BytesIO()
    )
    return stream.getvalue()


def _limit(count: int, evidence: bool) -> None:
    if count > (most := MOST_WITH_EVIDENCE if evidence else MOST_ROWS):
        raise HTTPException(
            413, f"The limit is {most:,} documents. `patent-pipelines classify` has none."
        )


def _invalid(_: Request, error: Any) -> Response:
    """One sentence, without the client's text."""
    fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"])).encode(errors="replace").decode()
    return JSONResponse(
        {"detail": f"{place}: {fault['msg']}"}, 413 if fault["type"] == "too_long" else 422
    )


async def _static(content: bytes, kind: str, _: Request) -> Response:
    return Response(content, 200, {"Content-Security-Policy": _POLICY}, kind)
