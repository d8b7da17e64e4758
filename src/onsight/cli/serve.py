"""`onsight serve`."""

from typing import Annotated

from typer import Option

from onsight.cli import options
from onsight.cli.grouping import with_groups
from onsight.cli.translator_options import TranslatorOptions
from onsight.core.errors import OnsightError


@with_groups
def serve(
    *,
    target: Annotated[
        list[str] | None, Option("--to", help="Target languages.", show_default="de,fr")
    ] = None,
    host: Annotated[str, Option(help="Any but loopback needs an API key.")] = "127.0.0.1",
    port: options.Port = 5000,
    api_key: Annotated[
        str | None, Option(envvar="ONSIGHT_API_KEY", help="The key that clients must send.")
    ] = None,
    engine: TranslatorOptions,
) -> None:
    """Serve the LibreTranslate API, with pictures, and a page to translate and review on."""
    from onsight.vision.embedder import Embedder
    from onsight.web.api import create_app
    from onsight.web.guard import is_loopback
    from onsight.web.listening import listen, reserve

    if not (is_loopback(host) or api_key):
        raise OnsightError(f"Listening on {host} needs --api-key or ONSIGHT_API_KEY.")
    targets: list[str | None] = [*options.listed(target)]
    if not targets:
        is_general = not (engine.model or engine.glossary or engine.pivots)
        targets = ["de", "fr"] if is_general and engine.source in (None, "en") else [None]
    engine.check_targets(targets)
    with reserve(host, port) as reserved:
        embedder = Embedder(engine.device)
        translators = [engine.translator(code, embedder=embedder) for code in targets]
        listen(create_app(translators, api_key), reserved)
