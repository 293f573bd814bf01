"""Admin pages for what is stored under a name."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html


class OpenAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """An admin page for every account.

    Needs no model permissions, so `get_queryset` alone decides what someone can reach.
    """

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_active

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_active

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_active


class NamedForm(forms.ModelForm):  # type: ignore[type-arg]
    """The form of a `NamedAdmin`.

    Override `fill_from` to show a row's content in fields of your own, for editing and for copying.
    """

    user: Any
    source: Any  # the row being copied, if any

    seen = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if self.instance.pk:
            self.initial["seen"] = str(self.instance.revision)
        else:
            self.instance.owner = self.user
        if row := self.instance if self.instance.pk else self.source:
            self.initial.update(self.fill_from(row))

    def fill_from(self, row: Any) -> dict[str, Any]:
        return {}

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        taken = type(self.instance).find(self.instance.owner, name)
        if taken and taken.pk != self.instance.pk:
            raise forms.ValidationError("That name is taken.")
        return name

    def clean(self) -> dict[str, Any] | None:
        if self.instance.pk and self.cleaned_data.get("seen") not in ("", str(self.instance.revision)):
            raise forms.ValidationError("This was changed after you opened it. Note your edits, then open it again.")
        return self.cleaned_data


class NamedAdmin(OpenAdmin):
    """The admin of what is stored under a name.

    People see their own rows and the built-in ones, which can be copied but not changed. Staff see all.
    """

    form = NamedForm
    list_display = ["name", "belongs_to", "saved_at", "copy"]
    search_fields = ["name"]
    actions: Any = None  # the bulk delete does not ask about each row, so it would take built-in ones too
    view_fields: list[str] = ["name"]  # in place of `fields`, for a row that cannot be changed

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        rows = self.model._default_manager.all() if request.user.is_staff else self.model.available(request.user)
        return rows.select_related("owner")  # type: ignore[no-any-return]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_active and (obj is None or obj.owner_id is not None)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return NamedAdmin.has_change_permission(self, request, obj)

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return [*(self.fields or ()), "seen"] if self.has_change_permission(request, obj) else self.view_fields

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any) -> Any:
        form: Any = super().get_form(request, obj, change, **options)
        form.user = request.user
        form.source = self.get_object(request, request.GET["copy"]) if "copy" in request.GET else None
        return form

    @admin.display(description="Owner", ordering="owner")
    def belongs_to(self, row: Any) -> str:
        return str(row.owner or "built in")

    @admin.display(description="Copy")
    def copy(self, row: Any) -> str:
        address = reverse(f"admin:{self.opts.app_label}_{self.opts.model_name}_add")
        return format_html('<a href="{}?copy={}">Edit a copy</a>', address, row.pk)
