"""Real PostgreSQL, Redis and Celery workers, and what happens when each of them fails."""

import json
import os
import signal
import sys
import uuid

import psycopg
import pytest
from redis import Redis as RedisClient

from tests.settings import PLUG_IN_FILES
from tests.support import Shell, wait_for

pytestmark = pytest.mark.servers

DARTS = ("demo", "pi", "--chunks", 16)
LEASE_SECONDS = 3


def sql(url, query, *values):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(query, values or None)
        return cursor.fetchall() if cursor.description else None


@pytest.fixture(scope="module")
def expected(postgres, tmp_path_factory):
    """Migrates a template database, and gives the tables of an undisturbed inline run."""
    sql(postgres.url(), "CREATE DATABASE migrated")
    shell = Shell(tmp_path_factory.mktemp("inline"), DATABASE_URL=postgres.url("migrated"))
    refused = shell.run(*DARTS)
    assert (refused.returncode, "gima-lab migrate" in refused.stderr) == (2, True)
    assert shell.run("migrate").returncode == 0
    return shell.json(*DARTS)["tables"]


class Lab(Shell):
    def worker(self, *arguments):
        return self.start("worker", "--concurrency", 1, *(arguments or ("--families", "demo")))

    def sql(self, query, *values):
        return sql(self.env["DATABASE_URL"], query, *values)

    def queue_darts(self, *arguments):
        return self.json(*DARTS, "--pause", 0.5, *arguments, "--queue")["id"]

    def listening(self, *workers):
        """Waits until they all ask Redis for work, or the first to start might end a run alone."""
        with RedisClient.from_url(self.env["REDIS_URL"]) as client:
            wait_for(lambda: client.info("clients")["blocked_clients"] >= len(workers))
        return workers

    def wait_for_workers(self, count):
        """Until that many processes have begun a chunk. Gives their ids."""
        return wait_for(lambda: len(pids := {pid for _, pid in self.chunk_starts()}) >= count and pids)

    def ended(self, run_id):
        query = "SELECT 1 FROM workbench_run WHERE id = %s AND finished_at IS NOT NULL"
        with psycopg.connect(self.env["DATABASE_URL"], autocommit=True) as connection:  # signing in is slow
            wait_for(lambda: connection.execute(query, [run_id]).fetchall())
        return self.json("runs", "show", run_id)

    def assert_done_once(self, run_id, expected):
        run = self.ended(run_id)
        assert (run["state"], run["tables"], run["notes"]) == ("done", expected, ["Committed."])
        assert self.sql("SELECT count(*) FROM workbench_step WHERE run_id = %s", run_id) == [(0,)]
        return run


@pytest.fixture
def lab(postgres, redis, expected, tmp_path):
    sql(postgres.url(), f"CREATE DATABASE {(name := f'lab_{uuid.uuid4().hex}')} TEMPLATE migrated")
    lab = Lab(tmp_path, DATABASE_URL=postgres.url(name), REDIS_URL=redis.url, GIMA_LAB_LEASE_SECONDS=str(LEASE_SECONDS))
    yield lab
    lab.close()


def test_inline_the_embedded_queue_and_two_celery_workers_agree(lab, expected):
    lab.env["GIMA_LAB_LEASE_SECONDS"] = "30"  # the kernel may have to compile
    experiments = [("gima", "exam", "--subjects", 20_000, "--seed", 8), ("demo", "chain")]
    inline = [lab.json(*arguments) for arguments in experiments]

    def through_the_queue(**variables):
        ids = [lab.json(*arguments, "--queue", **variables)["id"] for arguments in experiments]
        return [(run["summary"], run["tables"]) for run in map(lab.ended, ids)]

    embedded = lab.start("worker", "--families", "demo,gima", REDIS_URL="")
    assert through_the_queue(REDIS_URL="") == [(run["summary"], run["tables"]) for run in inline]
    embedded.terminate()
    assert embedded.wait(30) == 0

    celery = [sys.executable, "-m", "celery", "-A", "config", "worker", "-c", "1", "-Q", "gima_lab.demo"]
    workers = lab.listening(lab.worker("--families", "demo,gima"), lab.start(command=celery))
    run_id = lab.queue_darts("--pause", 1)
    lab.assert_done_once(run_id, expected)
    assert {os.getpgid(pid) for pid in lab.wait_for_workers(2)} == {worker.pid for worker in workers}
    assert through_the_queue() == [(run["summary"], run["tables"]) for run in inline]
    for worker in workers:
        worker.terminate()
    assert [worker.wait(30) for worker in workers] == [0, 0]


def test_a_worker_fits_a_model_from_a_file(lab):
    lab.env |= {"GIMA_LAB_PLUGINS": str(PLUG_IN_FILES[1]), "GIMA_LAB_LEASE_SECONDS": "30"}
    lab.worker("--families", "diffusion")
    fit = ("diffusion", "fit", "--models", "unbiased", "--pool")
    queued, inline = lab.json(*fit, "--queue"), lab.json(*fit)
    assert lab.ended(queued["id"])["tables"] == inline["tables"]


def test_a_file_beside_the_data_is_not_imported_in_place_of_a_library(lab, expected):
    for name in ("redis", "kombu", "billiard", "click", "celeryconfig", "numpy", "psycopg", "uuid"):
        (lab.folder / f"{name}.py").write_text("open('imported', 'w')")
    lab.worker()
    lab.assert_done_once(lab.queue_darts("--pause", 0), expected)
    assert not (lab.folder / "imported").exists()
    assert "Loading demo.pi" in lab.processes[0].output()


def test_a_child_is_killed(lab, expected):
    lab.worker()
    run_id = lab.queue_darts("--pause", 0.3)
    (child,) = lab.wait_for_workers(1)
    os.kill(child, signal.SIGKILL)
    lab.assert_done_once(run_id, expected)
    assert len(lab.wait_for_workers(2)) == 2


def test_a_whole_worker_is_killed(lab, expected):
    victim, _ = lab.listening(lab.worker(), lab.worker())
    run_id = lab.queue_darts()
    lab.wait_for_workers(2)
    os.killpg(victim.pid, signal.SIGKILL)
    lab.assert_done_once(run_id, expected)


def test_a_worker_is_frozen_past_its_lease(lab, expected):
    frozen, other = lab.listening(lab.worker(), lab.worker())
    run_id = lab.queue_darts()
    lab.wait_for_workers(2)
    os.killpg(frozen.pid, signal.SIGSTOP)
    run = lab.assert_done_once(run_id, expected)
    other.terminate()
    other.wait(30)
    os.killpg(frozen.pid, signal.SIGCONT)
    # By the time that it has done a new run, it has also tried to finish its old chunk.
    lab.assert_done_once(lab.queue_darts("--pause", 0), expected)
    assert lab.json("runs", "show", run_id) == run


def test_a_process_that_freezes_while_it_holds_a_runs_lock_loses_it(lab, expected):
    run_id = lab.queue_darts("--pause", 0)
    code = "import time; from workbench.runs.lifecycle import locked\n"
    code += f"with locked({run_id}): print('held', flush=True); time.sleep(600)"
    holder = lab.start("shell", "-c", code)
    wait_for(lambda: "held" in holder.output())
    lab.worker()
    lab.assert_done_once(run_id, expected)


def test_redis_is_restarted_empty(lab, redis, expected):
    lab.env["GIMA_LAB_LEASE_SECONDS"] = "10"  # so that a busy machine cannot make a chunk start twice
    lab.worker()
    run_id = lab.queue_darts()
    lab.wait_for_workers(1)
    redis.stop()
    wait_for(lambda: "Redis is not answering" in lab.processes[0].output())
    redis.start()
    lab.assert_done_once(run_id, expected)
    assert sorted(chunk for chunk, _ in lab.chunk_starts()) == list(range(16))


@pytest.mark.parametrize("silent", [False, True], ids=["refusing", "silent"])
def test_redis_is_down_at_submission(lab, redis, expected, silent):
    lab.worker()
    redis.process.send_signal(signal.SIGSTOP) if silent else redis.stop()
    submitted = lab.run(*DARTS, "--queue", "--json")
    assert (submitted.returncode, "Redis is not answering" in submitted.stderr) == (0, True)
    redis.stop()
    redis.start()
    lab.assert_done_once(json.loads(submitted.stdout)["id"], expected)


def test_postgres_is_restarted_mid_run(lab, postgres, expected):
    workers = lab.listening(lab.worker(), lab.worker())
    run_id = lab.queue_darts()
    lab.wait_for_workers(2)
    inline = lab.start(*DARTS, "--pause", 0.2, "--threads", 1, GIMA_LAB_LEASE_SECONDS="30")
    lab.wait_for_workers(3)
    postgres.stop()
    try:
        wait_for(lambda: all("Could not sweep" in worker.output() for worker in workers))
    finally:
        postgres.start()
    lab.assert_done_once(run_id, expected)
    assert inline.wait(60) == 0
    lab.assert_done_once(run_id + 1, expected)


def test_a_message_is_delivered_twice(lab, redis, expected):
    lab.env["GIMA_LAB_LEASE_SECONDS"] = "30"
    run_id = lab.queue_darts()
    with RedisClient.from_url(redis.url) as client:
        (message,) = client.lrange("gima_lab.demo", 0, -1)
        client.lpush("gima_lab.demo", message, message)
        lab.worker(), lab.worker()
        run = lab.assert_done_once(run_id, expected)
        client.lpush("gima_lab.demo", message)
        wait_for(lambda: not client.llen("gima_lab.demo") and not client.hlen("unacked"))
    assert sorted(chunk for chunk, _ in lab.chunk_starts()) == list(range(16))
    assert lab.json("runs", "show", run_id) == run


@pytest.mark.parametrize(
    ("fault", "reason"), [("raise", "ZeroDivisionError: a dart"), ("die", "Its process was killed")]
)
def test_a_chunk_that_always_fails_ends_its_run_and_no_other(lab, expected, fault, reason):
    lab.worker()
    run = lab.ended(lab.queue_darts("--pause", 0, "--fault", fault))
    assert run["state"] == "failed"
    assert run["error"].startswith(f"Chunk 2 failed 3 times. {reason}")
    assert [chunk for chunk, _ in lab.chunk_starts()].count(1) == 3
    lab.assert_done_once(lab.queue_darts("--pause", 0), expected)


def test_a_worker_takes_only_its_families_and_a_cancel_frees_it(lab, expected):
    lab.worker("--families", "demo")
    exam = lab.json("gima", "exam", "--queue")["id"]
    endless = lab.json("demo", "pi", "--chunks", 1000, "--pause", 3, "--queue")["id"]
    lab.wait_for_workers(1)
    assert lab.json("runs", "cancel", endless)["state"] == "cancelled"
    lab.assert_done_once(lab.queue_darts("--pause", 0), expected)
    assert lab.json("runs", "show", exam)["state"] == "queued"
