"""The server page's commands, run as one script with only their ports changed."""

import http.client
import json
import os
import re
import shutil
import sys
from pathlib import Path
from urllib.parse import urlencode

import pytest

from tests.servers import free_port
from tests.settings import ROOT
from tests.support import missing, wait_for
from tests.test_docs import blocks

pytestmark = pytest.mark.servers


def test_the_server_page_sets_up_a_working_server(postgres, fresh_shell):
    if not (shutil.which("redis-server") and shutil.which("curl")):
        missing("This test needs Redis and curl. Install the packages redis-server and curl.")
    ports = {"5432": postgres.port, "6379": free_port(), "8000": free_port()}
    script = re.sub(
        "|".join(ports), lambda port: str(ports[port[0]]), "".join(blocks(ROOT / "docs" / "server.md", "sh"))
    )
    shell = fresh_shell.start(
        command=["bash", "-e", "-c", f"{script}\necho FINISHED\nwait"],
        PATH=os.pathsep.join([str(Path(sys.executable).parent), str(postgres.programs()), os.environ["PATH"]]),
        PGHOST="127.0.0.1",
        PGPORT=str(postgres.port),
        PGUSER="postgres",
        PGPASSWORD=postgres.password,
    )
    # poll() would reap the shell, and its id is needed to end what it started.
    wait_for(
        lambda: "FINISHED" in shell.output() or os.waitid(os.P_PID, shell.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT),
        180,
    )
    output = " ".join(shell.output().split())
    assert "System check identified no issues (1 silenced)" in output  # that sign-ins are limited by account
    assert "are identical to those of run 1" in output
    assert "/sign-in/" not in output

    cookies = {}

    def through_the_proxy(path, form=None, scheme="https"):
        headers = {"Host": "lab.example.org", "X-Forwarded-Proto": scheme, "Origin": "https://lab.example.org"}
        headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in cookies.items())
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        connection = http.client.HTTPConnection("127.0.0.1", ports["8000"], timeout=30)
        connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
        response = connection.getresponse()
        for cookie in response.headers.get_all("Set-Cookie", ()):
            assert "Secure" in cookie
            cookies.update([cookie.partition(";")[0].split("=", 1)])
        return response.status, response.read()

    assert through_the_proxy("/runs/1/", scheme="http")[0] == 301
    assert through_the_proxy("/runs/1/")[0] == 302
    through_the_proxy("/sign-in/")
    password = re.search(r"Sign in as admin with (\S+)", output)[1]
    through_the_proxy(
        "/sign-in/", {"username": "admin", "password": password, "csrfmiddlewaretoken": cookies["gima_lab_csrf"]}
    )
    assert json.loads(through_the_proxy("/runs/1/result.json")[1])["summary"]["subjects"] == 1000
    assert through_the_proxy("/static/admin/css/base.css")[0] == 200

    postgres.stop()
    try:
        status, body = through_the_proxy("/health/")
    finally:
        postgres.start()
    assert (status, json.loads(body)) == (503, {"database": "down", "redis": "ok"})


def test_health_reports_a_missing_redis(client, db, settings):
    from workbench.queue.celery_app import app

    assert client.get("/health/").json() == {"database": "ok"}
    settings.GIMA_LAB_REDIS_URL = app.conf.broker_write_url = f"redis://127.0.0.1:{free_port()}/0"
    assert (client.get("/health/").status_code, client.get("/health/").json()["redis"]) == (503, "down")


def test_the_sign_in_link_is_served_on_loopback_only(cli):
    assert "for this machine alone" in cli.refusal("serve", "--host", "127.0.0.2")
