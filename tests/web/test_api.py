"""The LibreTranslate API."""

import base64
import io
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from types import SimpleNamespace
from urllib.parse import urlencode

import httpx
import libretranslatepy.api
from libretranslatepy import LibreTranslateAPI
from PIL import Image

from onsight import Result, Translator
from onsight.training import train
from onsight.web import batching
from onsight.web.api import create_app

post = partial(httpx.post, timeout=120)


class Echo:
    """Holds each batch until it is released."""

    source, target = "en", "de"

    def __init__(self):
        self.batches, self.released = [], threading.Event()

    def translate_all(self, jobs):
        self.batches.append(texts := [job.text for job in jobs])
        self.released.wait(60)
        if "fail" in texts:
            raise RuntimeError("a fault")
        yield from (Result(text.upper()) for text in texts)


def test_a_published_client_works_unchanged(server, monkeypatch):
    client = LibreTranslateAPI(server)
    assert client.translate("The dog runs.", "auto", "de") == "Der Hund läuft."
    assert client.detect("Le chien court dans le jardin.")[0]["language"] == "fr"
    assert client.languages()[0] == {"code": "en", "name": "English", "targets": ["de", "fr"]}
    # It has no argument for the format, so the field is added to its form.
    form = SimpleNamespace(urlencode=lambda fields: urlencode(fields | {"format": "html"}))
    monkeypatch.setattr(libretranslatepy.api, "parse", form)
    page = '<p class="a">The <b>dog</b> runs.</p><p translate="no">The end</p>'
    assert client.translate(page, "en", "de") == page.replace(
        "The <b>dog</b> runs", "Der <b>Hund</b> läuft"
    )


def test_the_reply_is_shaped_like_the_request(server):
    texts = ["The dog runs.", "", "Der Hund läuft über die Wiese."]
    reply = post(
        f"{server}translate", json={"q": texts, "source": "auto", "target": "de", "alternatives": 2}
    ).json()
    assert reply["translatedText"] == ["Der Hund läuft.", *texts[1:]]
    assert [each["language"] for each in reply["detectedLanguage"]] == ["en", "en", "de"]
    assert list(map(len, reply["alternatives"])) == [2, 0, 0]
    by_query = post(f"{server}translate", params={"q": texts[0], "source": "en", "target": "de"})
    assert by_query.json() == {"translatedText": "Der Hund läuft."}
    assert "/translate" in httpx.get(f"{server}openapi.json").json()["paths"]


def test_a_picture_comes_as_an_upload_or_as_base64(server, sport, debian_dictionaries):
    fields = {"q": "Look at the bat!", "source": "en", "target": "fr"}
    uploaded = post(f"{server}translate", data=fields, files={"image": sport.read_bytes()}).json()
    encoded = "data:image/png;base64," + base64.b64encode(sport.read_bytes()).decode()
    assert post(f"{server}translate", json=fields | {"image": encoded}).json() == uploaded
    assert "batte" in uploaded["translatedText"] and "batte" not in uploaded["withoutImage"]


def test_bad_requests_are_refused_while_a_translation_is_under_way(serve, sport):
    url, bomb = serve(create_app([echo := Echo()])), io.BytesIO()
    Image.new("1", (9000, 9000)).save(bomb, "PNG")
    good = {"q": "a", "source": "en", "target": "de"}
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(post, f"{url}translate", json=good)
        for status, message, request in [
            (400, "not a path or a URL", {"json": good | {"image": str(sport)}}),
            (400, "not a path or a URL", {"json": good | {"image": f"{url}health"}}),
            (400, "is damaged", {"data": good, "files": {"image": sport.read_bytes()[:900]}}),
            (413, "million pixels", {"data": good, "files": {"image": bomb.getvalue()}}),
            (413, "256 texts", {"json": good | {"q": ["a"] * 257}}),
            (413, "32 MB", {"content": b"q" * 33_000_000}),
            (
                413,
                "32 MB",
                {
                    "content": iter([b" " * 10**6] * 33),
                    "headers": {"content-type": "application/json"},
                },
            ),
            (
                400,
                "not a JSON object",
                {"content": b"[" * 10**5, "headers": {"content-type": "application/json"}},
            ),
            (400, "q: Field required", {"json": {"target": "de"}}),
            (400, "en to es is not supported", {"json": good | {"target": "es"}}),
            (403, "only at localhost", {"json": good, "headers": {"host": "shop.test"}}),
            (403, "only at localhost", {"json": good, "headers": {"origin": "https://shop.test"}}),
        ]:
            reply = post(f"{url}translate", **request)
            assert (reply.status_code, message in reply.json()["error"]) == (status, True), message
        assert not waiting.done()
        echo.released.set()
        assert waiting.result().json() == {"translatedText": "A"}


def test_waiting_requests_share_a_batch_and_each_gets_its_own_answer(serve, monkeypatch):
    monkeypatch.setattr(batching, "MAX_QUEUED_TEXTS", 12)
    url = serve(create_app([echo := Echo()]))

    def ask(text):
        return post(f"{url}translate", data={"q": text, "source": "en", "target": "de"})

    with ThreadPoolExecutor(20) as pool:
        first = [pool.submit(ask, "first") for _ in range(2)]
        while len(echo.batches) < 2:
            time.sleep(0.01)
        asked = {text: pool.submit(ask, text) for text in ["fail", *(f"t{n}" for n in range(12))]}
        while not any(each.done() for each in asked.values()):
            time.sleep(0.01)
        echo.released.set()
    replies = {text: each.result() for text, each in asked.items()}
    (turned_away,) = [text for text, reply in replies.items() if reply.status_code == 429]
    assert all(each.result().is_success for each in first) and len(echo.batches[2]) >= 6
    for text in replies.keys() - {turned_away, "fail"}:
        assert replies[text].json() == {"translatedText": text.upper()}


def test_a_key_is_needed_beyond_loopback_and_then_checked(cli, serve):
    refused = cli("serve", "--host", "shop.test")
    assert (refused.status, "needs --api-key" in refused.err) == (2, True)
    url, fields = serve(create_app([Echo()], "secret")), {"q": "The dog"}
    for call in ("translate", "detect", "table/rows", "table/file"):
        assert post(url + call, json=fields | {"api_key": "wrong"}).status_code == 403
    assert LibreTranslateAPI(url, "secret").detect("The dog")[0]["language"] == "en"
    assert post(f"{url}detect", json=fields, headers={"authorization": "Bearer secret"}).is_success


def test_a_picture_model_translates_again_without_the_picture(serve, night, sport, tmp_path):
    rows = [("A bat.", "Eine Fledermaus.", night), ("A bat.", "Ein Schläger.", sport)]
    model = train(rows * 8, tmp_path, target="de", preset="mnmt", updates=80, picture_dropout=0)
    translator = Translator(model=model)
    url, blind = serve(create_app([translator])), translator.translate("A bat.").text
    for text, wanted, picture in rows:
        fields = {"q": text, "source": "en", "target": "de"}
        reply = httpx.post(f"{url}translate", data=fields, files={"image": picture.read_bytes()})
        assert (reply.json()["translatedText"], reply.json()["withoutImage"]) == (wanted, blind)
