import uuid

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import workbench.fields
import workbench.sittings.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("workbench", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Sitting",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(
                        max_length=200,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^\\w[\\w-]{0,59}\\Z", "A name is up to 60 letters, digits, _ and -."
                            )
                        ],
                    ),
                ),
                ("format", models.PositiveSmallIntegerField(default=1, editable=False)),
                ("revision", models.UUIDField(default=uuid.uuid4, editable=False)),
                ("saved_at", models.DateTimeField(auto_now=True)),
                ("task", models.CharField(max_length=200)),
                ("params", workbench.fields.JSONText(default=dict)),
                ("inputs", models.BinaryField()),
                ("seed", models.BigIntegerField()),
                ("versions", workbench.fields.JSONText(default=dict)),
                ("notes", workbench.fields.JSONText(default=list)),
                ("token", models.CharField(default=workbench.sittings.models.new_token, max_length=32, unique=True)),
                ("is_open", models.BooleanField(default=True)),
                ("joined", models.PositiveIntegerField(default=0)),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("runs", models.ManyToManyField(related_name="sittings", to="workbench.run")),
            ],
            options={
                "ordering": ["name"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("secret_hash", models.CharField(max_length=64, unique=True)),
                ("identifier", models.TextField(blank=True)),
                ("participant", models.TextField()),
                ("code", models.CharField(max_length=60)),
                ("position", models.PositiveIntegerField(default=0)),
                ("progress", models.TextField(blank=True)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("ended_at", models.DateTimeField(null=True)),
                ("out_of_time", models.BooleanField(default=False)),
                (
                    "sitting",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="attempts", to="sittings.sitting"
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="StoredAnswer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveIntegerField()),
                ("facts", workbench.fields.JSONText(default=dict)),
                ("response", workbench.fields.JSONText(default=None)),
                ("ms", models.FloatField()),
                ("hidden", models.BooleanField()),
                ("reloaded", models.BooleanField()),
                ("late", models.BooleanField()),
                (
                    "attempt",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="sittings.attempt",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.AddConstraint(
            model_name="sitting",
            constraint=models.UniqueConstraint(fields=("owner", "name"), name="sittings_sitting_owned_name"),
        ),
        migrations.AddConstraint(
            model_name="sitting",
            constraint=models.UniqueConstraint(
                condition=models.Q(("owner", None)), fields=("name",), name="sittings_sitting_built_in_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="attempt",
            constraint=models.UniqueConstraint(fields=("sitting", "number"), name="one_attempt_per_number"),
        ),
        migrations.AddConstraint(
            model_name="storedanswer",
            constraint=models.UniqueConstraint(fields=("attempt", "position"), name="one_answer_per_screen"),
        ),
    ]
