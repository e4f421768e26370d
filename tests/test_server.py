"""The server, on loopback, with real clients."""

import asyncio
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import cohere
import httpx2
import pytest
from helpers import LABELS, RICH, assert_same
from huggingface_hub import InferenceClient, constants

from hf_qamatch.server.app import create_app

QUESTION, REPLIES = "where is the bank?", ["lol", "try the office", "<img src=x onerror=f()> car"]
THREAD = {"asker": "a", "authors": ["a", None, "b"]}
KEY = {"Authorization": "Bearer sesame"}


@pytest.fixture(scope="module")
def matcher(build):
    return build("bgmn", **RICH)


@pytest.fixture(scope="module")
def folder(matcher, tmp_path_factory):
    matcher.save_pretrained(folder := tmp_path_factory.mktemp("served"))
    return folder


@contextmanager
def serving(folder):
    command = [sys.executable, "-m", "hf_qamatch", "serve", "--port", "0", "--model", folder]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    environment = os.environ | {"QAMATCH_API_KEY": "sesame"}
    with subprocess.Popen(command, text=True, env=environment, **streams) as process:
        try:
            address = process.stdout.readline().split()[-1]
            assert address.startswith("http://127.0.0.1:")
            assert httpx2.get(f"{address}/health", timeout=30).json() == {"status": "ok"}
            yield address, process
        finally:
            process.terminate()
        assert process.stdout.read() == "", "Nothing is logged, and least of all users' text."


@pytest.fixture(scope="module")
def address(folder):
    with serving(folder) as (address, _):
        yield address


def post(address, path, headers=KEY, **body):
    return httpx2.post(address + path, json=body, headers=headers, timeout=30)


@pytest.mark.parametrize("thread", [{}, THREAD])
def test_both_rerank_shapes(address, matcher, thread):
    expected = matcher.rank(QUESTION, REPLIES, **thread)
    found = post(address, "/rerank", query=QUESTION, texts=REPLIES, return_text=True, **thread)
    assert [(r["index"], r["text"]) for r in found.json()] == [(r.index, r.text) for r in expected]
    assert_same([r["score"] for r in found.json()], [r.score for r in expected])
    for kind in (cohere.Client, cohere.ClientV2):
        options = {"top_n": 2, "request_options": {"additional_body_parameters": thread}}
        results = (
            kind("sesame", base_url=address)
            .rerank(model="any", query=QUESTION, documents=REPLIES, **options)
            .results
        )
        assert [r.index for r in results] == [r.index for r in expected[:2]]
        assert_same([r.relevance_score for r in results], [r.score for r in expected[:2]])


def test_predict_and_the_inference_client(address, matcher, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    pairs = [[QUESTION, reply] for reply in REPLIES]
    client = InferenceClient(address, token="sesame")
    answers = [
        post(address, "/predict", inputs=pairs[0]).json(),
        post(address, "/predict", inputs=pairs[1:]).json()[0],
        client.text_classification({"text": QUESTION, "text_pair": REPLIES[2]}),
    ]
    for answer, expected in zip(answers, matcher.predict(pairs), strict=True):
        assert answer[0]["label"] == LABELS[expected.argmax()]
        assert_same([each["score"] for each in sorted(answer, key=lambda e: e["label"])], expected)


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (422, {"query": "private"}),
        (422, {"query": "private", "texts": ["a", None]}),
        (422, {"query": "private", "texts": ["a"], "authors": ["x", "y"]}),
        (422, {"query": "private \ud800", "texts": ["a"]}),
        (413, {"query": "private", "texts": ["a"] * 1001}),
        (413, {"query": "private", "texts": ["a" * 1_000_001]}),
    ],
)
def test_refusals(address, status, body):
    headers = KEY | {"Content-Type": "application/json"}
    answer = httpx2.post(f"{address}/rerank", content=json.dumps(body), headers=headers)
    assert answer.status_code == status and answer.json()["error"]
    assert "private" not in answer.text


def test_the_key_and_the_docs(address):
    for headers in ({}, {"Authorization": "Bearer wrong"}):
        assert post(address, "/rerank", headers, query="a", texts=[]).status_code == 401
    assert post(address, "/rerank", query="a", texts=[]).json() == []
    paths = httpx2.get(f"{address}/openapi.json").json()["paths"]
    assert "429" in paths["/v2/rerank"]["post"]["responses"]


def in_process(app, requests):
    async def send():
        transport = httpx2.ASGITransport(app)
        async with httpx2.AsyncClient(transport=transport, base_url="http://app") as client:
            return await asyncio.gather(*(client.post("/rerank", **each) for each in requests))

    return asyncio.run(send())


def test_concurrent_requests_share_a_batch_and_nothing_else(matcher, monkeypatch):
    calls, predict = [], matcher.predict
    threads = [THREAD, {}, THREAD | {"asker": "b"}] * 4
    expected = [[r.score for r in matcher.rank(QUESTION, REPLIES, **each)] for each in threads]
    monkeypatch.setattr(matcher, "predict", lambda p, **k: calls.append(len(p)) or predict(p, **k))
    requests = [{"json": {"query": QUESTION, "texts": REPLIES} | each} for each in threads]
    *answers, refused = in_process(create_app(matcher), [*requests, {"json": {"query": 1}}])
    assert calls == [36] and refused.status_code == 422
    assert_same([[r["score"] for r in answer.json()] for answer in answers], expected)
    statuses = [answer.status_code for answer in in_process(create_app(matcher, None, 9), requests)]
    assert statuses == [200] * 3 + [429] * 9


def test_a_body_past_the_limit_is_refused_with_or_without_its_length(matcher):
    async def pieces():
        for _ in range(11):
            yield b" " * 1_000_000

    requests = [{"content": b" " * 10_000_001}, {"content": pieces()}]
    assert [answer.status_code for answer in in_process(create_app(matcher), requests)] == [413] * 2


def test_sigterm_finishes_the_request_under_way(folder):
    body = json.dumps({"query": QUESTION, "texts": REPLIES}).encode()
    head = f"POST /rerank HTTP/1.1\r\nHost: here\r\nContent-Length: {len(body)}\r\n"
    head += "Content-Type: application/json\r\nAuthorization: Bearer sesame\r\n"
    with (
        serving(folder) as (address, process),
        socket.create_connection(("127.0.0.1", urlsplit(address).port), timeout=30) as client,
    ):
        client.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
        assert b"100 Continue" in client.recv(1000)
        process.send_signal(signal.SIGTERM)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.5)
        client.sendall(body)
        answer = client.makefile("rb").read()
        assert answer.startswith(b"HTTP/1.1 200") and answer.count(b"index") == 3
        process.wait(30)


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_page(address, matcher):
    from playwright.sync_api import expect, sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(address)
        page.get_by_label("Question").fill(QUESTION)
        page.get_by_label("Replies").fill("\n".join(REPLIES))
        page.get_by_role("button").click()
        page.get_by_label("API key").fill("sesame")
        page.get_by_role("button").click()
        ranked = matcher.rank(QUESTION, REPLIES)
        expect(page.locator("li")).to_have_text(
            [f"{r.score:.2f} {r.label}{r.text}" for r in ranked]
        )
        assert page.locator("img").count() == 0
        assert page.locator("li span[style*='0.6)']").count() >= 3
