"""Apart from the change of schema, since PostgreSQL will not mix the two in one transaction."""

import json
import zlib
from typing import Any

from django.db import migrations

BLOCK_ROWS = 1_000


def _packed(value: Any) -> bytes:
    return zlib.compress(json.dumps(value, separators=(",", ":")).encode(), 3)


def split_long_tables(apps: Any, schema_editor: Any) -> None:
    outputs, block = apps.get_model("workbench", "Output").objects, apps.get_model("workbench", "RowBlock")
    for number in list(outputs.filter(kind="table", size__gt=BLOCK_ROWS).values_list("pk", flat=True)):
        output = outputs.get(pk=number)
        table = json.loads(zlib.decompress(output.data))
        columns = table["columns"]
        later = (
            block(output=output, start=at, data=_packed([own[at : at + BLOCK_ROWS] for own in columns.values()]))
            for at in range(BLOCK_ROWS, output.size, BLOCK_ROWS)
        )
        block.objects.bulk_create(later, batch_size=100)
        output.data = _packed(table | {"columns": {name: own[:BLOCK_ROWS] for name, own in columns.items()}})
        output.save()


def remember_the_local_user(apps: Any, schema_editor: Any) -> None:
    for user in apps.get_model("auth", "User").objects.filter(username="local user"):
        apps.get_model("workbench", "LocalAccount").objects.create(user=user)


class Migration(migrations.Migration):
    dependencies = [("workbench", "0002_turns_and_row_blocks")]
    operations = [migrations.RunPython(split_long_tables), migrations.RunPython(remember_the_local_user)]
