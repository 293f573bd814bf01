"""An experiment's form, made from its declaration. The pages and the admin both use it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.urls import reverse
from django.utils.datastructures import MultiValueDict

from workbench.errors import InputError
from workbench.models import Run, RunFile, Upload
from workbench.plugins.contract import Experiment
from workbench.plugins.execution import DEFAULT_SEED, MAX_SEED, Request
from workbench.plugins.parameters import ParameterError, ParameterSpec, as_text, describe, split_list
from workbench.reading import InputFile
from workbench.reading.bundles import bundle
from workbench.reading.files import check_size
from workbench.runs import stored_files, sweeps

SWEEP_ROWS = 3
MAX_UPLOADS = 500  # for one field. The settings allow a few more in all


def _title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _slider(spec: ParameterSpec) -> tuple[float, float, float] | None:
    if spec.widget.slider or spec.is_list:
        return spec.widget.slider
    low, high = (spec.bounds.get(closed, spec.bounds.get(open_)) for closed, open_ in (("ge", "gt"), ("le", "lt")))
    if low is None or high is None or high - low > 1000:
        return None
    step = 1 if spec.kind is int else (high - low) / 100
    return low + step * ("gt" in spec.bounds), high - step * ("lt" in spec.bounds), step


def _is_default(spec: ParameterSpec, value: Any) -> bool:
    """Lists and selects come back as text, in which 260 and 260.0 are one number."""
    if not isinstance(value, str) or not (spec.is_list or spec.kind is not str):
        return bool(value == spec.default)
    typed, usual = split_list(value), split_list(as_text(spec.default))
    with suppress(ValueError):
        return typed == usual or (spec.kind in (int, float) and list(map(float, typed)) == list(map(float, usual)))
    return False


class ExperimentForm(forms.Form):
    """After `is_valid()`, `requests` holds the one run, or the sweep's runs, ready to submit.

    A file parameter `x` has the upload `x`, and `x-choice` for an earlier file or a stored name. Uploads are
    stored at once and become that choice, so a mistake in another field never loses one.
    """

    def __init__(
        self,
        experiment: Experiment[Any],
        user: Any,
        data: Any = None,
        files: MultiValueDict[str, UploadedFile] | None = None,
        start_from: Run | None = None,
    ) -> None:
        super().__init__(None if data is None else data.copy(), label_suffix="")
        self.experiment, self.user = experiment, user
        self.specs = describe(experiment.parameters)
        self.requests: list[Request] = []
        self.axes: sweeps.Axes = {}
        self.uploaded: dict[str, Upload] = {}  # by field, in this request
        self._upload_problems: dict[str, str] = {}
        values = dict(start_from.params if start_from else {})
        if start_from:
            values |= {file.parameter: stored_files.reference(file) for file in start_from.files.all()}
        for spec in self.specs:
            value = values.get(spec.name, spec.default)
            if spec.file:
                self._add_file(spec, value, files.getlist(spec.name) if files else [])
            else:
                self.fields[spec.name] = self._field(spec, value)
        self.fields["seed"] = forms.IntegerField(
            initial=start_from.seed if start_from else DEFAULT_SEED,
            required=False,
            min_value=0,
            max_value=MAX_SEED,
            help_text="The same seed gives the same result",
        )
        names = [("", "None"), *((name, _title(name)) for name in sweeps.sweepable(experiment))]
        for row in range(SWEEP_ROWS):
            self.fields[f"sweep-{row}"] = forms.ChoiceField(label=f"Parameter {row + 1}", choices=names, required=False)
            self.fields[f"sweep-{row}-values"] = forms.CharField(label="Its values, comma-separated", required=False)

    def _field(self, spec: ParameterSpec, value: Any) -> forms.Field:
        label = _title(spec.name.removesuffix(f"_{spec.unit}")) + (f" ({spec.unit})" if spec.unit else "")
        common: dict[str, Any] = {
            "label": label,
            "help_text": spec.meaning,
            "required": spec.required,
            "initial": value,
        }
        if spec.is_list:
            common.update(initial=as_text(value), help_text=f"{spec.meaning} (comma-separated)")
            return forms.CharField(**common)
        if spec.kind is bool and not spec.optional:
            common.update(required=False)
            return forms.BooleanField(**common)
        options = spec.widget.options(self.user) if spec.widget.options else spec.choices
        if spec.kind is bool or spec.choices or spec.widget.options:
            # A select, but not a ChoiceField: the experiment's own check gives the better message.
            listed = ["yes", "no"] if spec.kind is bool else list(map(as_text, options))
            names = dict.fromkeys([*([""] if spec.optional else []), *listed, as_text(value)])
            select = forms.Select(choices=[(name, name or "Not set") for name in names])
            common.update(initial=as_text(value), widget=select)
            return forms.CharField(**common)
        if spec.kind not in (int, float):
            return forms.CharField(**common)
        field = (forms.IntegerField if spec.kind is int else forms.FloatField)(**common)
        field.widget.attrs |= {
            end: spec.bounds[key] for end, key in (("min", "ge"), ("max", "le")) if key in spec.bounds
        }
        if slider := _slider(spec):
            field.widget.attrs["data-slider"] = as_text(slider)
        return field

    def _add_file(self, spec: ParameterSpec, value: str | None, sent: list[UploadedFile]) -> None:
        assert spec.file
        key = f"{spec.name}-choice"
        if sent:
            try:
                name = sent[0].name if len(sent) == 1 else "This set of files"
                check_size(name or "The file", sum(one.size or 0 for one in sent))
                file = bundle(InputFile(one.name or "upload", one.read()) for one in sent)
                self.uploaded[key] = stored_files.keep_upload(self.user, file)
                self.data[key] = stored_files.reference(self.uploaded[key])  # type: ignore[index]
            except InputError as error:
                self._upload_problems[key] = str(error)
        current = self.data.get(key) or value or ""
        stored: list[RunFile | Upload] = stored_files.earlier(self.user)
        choices = {"": "The example" if spec.file.example else "None"} if spec.optional or not value else {}
        choices |= {name: name for name in (spec.widget.options(self.user) if spec.widget.options else ())}
        if ":" not in current:
            choices.setdefault(current, current)
        elif current not in map(stored_files.reference, stored):
            try:
                stored.insert(0, stored_files.find(self.user, current))
            except InputError as error:
                self._upload_problems[key] = str(error)
        earlier = [(stored_files.reference(file), stored_files.label(file)) for file in stored]
        select = forms.Select(choices=[*choices.items(), *([("Earlier files", earlier)] if earlier else [])])
        label = _title(spec.name)
        self.fields[key] = forms.CharField(
            widget=select, label=label, help_text=spec.meaning, initial=value, required=False
        )
        upload = forms.FileInput({"aria-label": f"Upload: {label}"})
        upload.attrs |= {"multiple": spec.name == "file", "data-most": MAX_UPLOADS}
        self.fields[spec.name] = forms.FileField(widget=upload, required=False)

    def clean(self) -> dict[str, Any]:
        for key, problem in self._upload_problems.items():
            self.add_error(key, problem)
        if not self.errors:
            try:
                self._prepare(self.cleaned_data)
            except InputError as error:
                beside = error.by_parameter if isinstance(error, ParameterError) else {}
                if self.axes or not beside or not set(beside) <= {spec.name for spec in self.specs if not spec.file}:
                    raise forms.ValidationError(str(error)) from None
                raise forms.ValidationError(dict(beside)) from None
        return self.cleaned_data

    def _prepare(self, cleaned: Mapping[str, Any]) -> None:
        values = {}
        for spec in self.specs:
            value = cleaned[f"{spec.name}-choice" if spec.file else spec.name]
            if value in (None, ""):
                continue
            if spec.file and ":" in value:
                value = stored_files.read(stored_files.find(self.user, value))
            # What stands at its default is left out, so that the experiment sees what a command would give it.
            if not _is_default(spec, value):
                values[spec.name] = split_list(value) if spec.is_list else value
        seed = DEFAULT_SEED if cleaned["seed"] is None else cleaned["seed"]
        rows = [(cleaned[f"sweep-{row}"], cleaned[f"sweep-{row}-values"]) for row in range(SWEEP_ROWS)]
        if any(bool(name) != bool(listed) for name, listed in rows):
            raise InputError("A sweep needs both a parameter and its values.")
        self.axes = sweeps.parse_axes([f"{name}={listed}" for name, listed in rows if name])
        self.requests = sweeps.prepare_runs(self.experiment, values, self.axes, self.user, seed)

    def groups(self) -> Iterator[dict[str, Any]]:
        """The fields as they are laid out. A folded group opens if anything in it is set or wrong."""
        grouped: dict[str, list[dict[str, Any]]] = {"": []}
        opened = set()
        for spec in self.specs:
            field = self[f"{spec.name}-choice" if spec.file else spec.name]
            item: dict[str, Any] = {"field": field, "upload": spec.file and self[spec.name]}
            if spec.file and (spec.file.sample or spec.file.example):
                item["sample"] = reverse("experiment-sample", args=[self.experiment.name, spec.name])
            grouped.setdefault(spec.widget.group, []).append(item)
            if field.errors or as_text(field.value()) not in ("", as_text(spec.default)):
                opened.add(spec.widget.group)
        grouped[""].append({"field": self["seed"]})
        sweep = "Sweep: a run for every combination"
        grouped[sweep] = [{"field": self[name]} for name in self.fields if name.startswith("sweep-")]
        if any(item["field"].value() for item in grouped[sweep]):
            opened.add(sweep)
        return ({"name": name, "items": items, "open": name in opened} for name, items in grouped.items())
