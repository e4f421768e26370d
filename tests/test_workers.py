"""Worker processes give what the caller would compute, and leave nothing behind."""

import multiprocessing
import pickle
import subprocess
import sys
import threading

import psutil
import pytest
from helpers import assert_same

from hf_qamatch import Matcher, UnreadableWarning
from hf_qamatch.backends.cores import shared_out
from hf_qamatch.inference import workers

PAIRS = [
    (f"Where can I buy {i // 5} bikes?", f"<p>Try shop {i}, café “Zoë”.</p>" * (i % 4))
    for i in range(60)
]


@pytest.fixture(scope="module")
def expected():
    return Matcher.from_pretrained().predict(PAIRS)


@pytest.fixture
def eager(monkeypatch):
    """A Matcher that gives every call to two workers."""
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setattr(workers, "WORTH_STARTING", 0)
    monkeypatch.setattr(workers, "WORTH_SENDING", 1)
    matcher = Matcher.from_pretrained()
    yield matcher
    matcher._text_workers().stop()


def running(matcher):
    return [psutil.Process(worker.pid) for worker in matcher._text_workers().idle]


def test_they_give_the_same_scores_and_refusals(expected, eager):
    with pytest.warns(UnreadableWarning, match="Russian"):
        found = eager.predict([*PAIRS, ("Где купить велосипед?", "lol")])
    assert running(eager)
    assert_same(found[:-1], expected)
    copy = pickle.loads(pickle.dumps(eager))
    assert not running(copy)


def test_small_calls_start_none(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    matcher = Matcher.from_pretrained()
    matcher.predict(PAIRS)
    assert not running(matcher)


def test_a_killed_worker_loses_nothing(expected, eager):
    eager.predict(PAIRS)
    for worker in running(eager):
        worker.kill()
    assert_same(eager.predict(PAIRS), expected)


def test_they_stop_when_idle(eager, monkeypatch):
    eager.predict(PAIRS)
    started = running(eager)
    monkeypatch.setattr(workers, "IDLE_SECONDS", 0.0)
    eager.unreadable(["Where?"])
    assert started and not psutil.wait_procs(started, timeout=60)[1]


@pytest.mark.skipif(sys.platform != "linux", reason="Forking is usual only there.")
def test_a_forked_daemon_gets_its_own(expected, eager):
    eager.predict(PAIRS)
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    child = context.Process(target=lambda: results.put(eager.predict(PAIRS)), daemon=True)
    child.start()
    assert_same(eager.predict(PAIRS), expected)
    assert_same(results.get(timeout=120), expected)
    child.join()


SCRIPT = f"""
import os, sys
from hf_qamatch import Matcher
from hf_qamatch.inference import workers
os.environ["OMP_NUM_THREADS"] = "2"
workers.WORTH_STARTING = workers.WORTH_SENDING = 1
print(len(Matcher.from_pretrained().predict({PAIRS!a})), "torch" in sys.modules, flush=True)
input()
"""


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_script_needs_no_main_guard_and_takes_them_with_it(tmp_path, is_killed):
    (path := tmp_path / "script.py").write_text(SCRIPT)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, path], text=True, **pipes) as script:
        assert script.stdout.readline() == "60 False\n"
        started = psutil.Process(script.pid).children()
        if is_killed:
            script.kill()
        assert script.communicate("\n") == ("", "")

    def has_ended(worker):
        try:
            return worker.status() == psutil.STATUS_ZOMBIE  # Not every container reaps orphans.
        except psutil.NoSuchProcess:
            return True

    assert started
    for _ in range(600):
        if all(map(has_ended, started)):
            return
        psutil.wait_procs(started, timeout=0.1)
    pytest.fail("A worker has outlived the script.")


def test_threads_keep_the_order_and_pass_an_error_on():
    assert shared_out(lambda n: n * n, range(50), 3) == [n * n for n in range(50)]
    both = threading.Barrier(2, timeout=60)

    def fail_in_a_helper(_):
        both.wait()
        if threading.current_thread().name.startswith("qamatch"):
            raise KeyError

    with pytest.raises(KeyError):
        shared_out(fail_in_a_helper, range(2), 2)
