"""The admin is open to every account. Each of its lists shows people only what is theirs."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect


class Site(admin.AdminSite):
    site_header = site_title = "GIMA Lab"
    index_title = "Admin"
    enable_nav_sidebar = False  # the run list and the grids need the width

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:index")  # the site's own sign-in has been passed by now
