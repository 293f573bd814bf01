from importlib import import_module

from django.contrib import admin
from django.urls import include, path

admin.autodiscover()
import_module("workbench.admin.runs")  # not in the package's __init__, which is imported while the site is being made

urlpatterns = [path("admin/", admin.site.urls), path("", include("workbench.web.urls"))]
