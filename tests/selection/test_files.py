import io

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.naive_bayes import GaussianNB

from selection import outputs_table
from selection.experiments.logged import digits
from selection.outputs_file import read_outputs
from workbench import InputError

CONFIDENCES = ["linear_confidence", "forest_confidence", "network_confidence"]


@pytest.fixture
def frame():
    table = pd.read_csv(io.BytesIO(digits().content))
    return table.apply(lambda column: column if column.name in CONFIDENCES else "class " + column.astype(str))


def changed(frame, change):
    return frame.assign(**{name: change(frame[name]) for name in CONFIDENCES})


def long(frame):
    parts = [
        frame.rename(columns={f"{model}_prediction": "Pred", f"{model}_confidence": "Prob"}).assign(
            Model=model, ID=frame.index
        )[["ID", "Model", "label", "Pred", "Prob"]]
        for model in ("linear", "forest", "network")
    ]
    return pd.concat(parts)


@pytest.mark.parametrize(
    ("change", "scale", "note"),
    [
        (lambda f: changed(f, lambda c: 100 * c), None, "as percent"),
        (lambda f: changed(f, lambda c: (100 * c).astype(str) + "%"), None, "read confidence"),
        (lambda f: changed(f, np.log), "log-probability", "as log-probability"),
        (lambda f: f.assign(label=f["label"].str.upper()), None, "differ in case"),
        (lambda f: f.rename(columns=lambda name: name.replace("_confidence", " Conf")), None, "read confidence"),
        (long, None, "order of appearance"),
    ],
)
def test_other_forms_give_the_clean_result(frame, example, change, scale, note):
    found = read_outputs(change(frame), notes := [], scale=scale)
    assert (found.models, found.right.tolist()) == (example.models, example.right.tolist())
    assert (found.camps == example.camps).all()
    assert found.confidence == pytest.approx(example.confidence, abs=1e-12)
    assert note in " ".join(notes)


@pytest.mark.slow
def test_missing_outputs_are_counted(cli, frame, tmp_path):
    frame.loc[:9, "forest_prediction"] = frame.loc[20:22, "label"] = None
    frame.to_csv(path := tmp_path / "gaps.csv", index=False)
    for experiment in ("route", "profile", "cascade"):
        notes = " ".join(cli.json("selection", experiment, path)["notes"])
        assert "forest has no output on 10 trials" in notes
        assert "dropped 3 trials" in notes


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f: changed(f, lambda c: 12 * c), "look like logits"),
        (lambda f: changed(f, np.log), "look like log-probabilities"),
        (lambda f: f.iloc[:, :3], "only one model, linear"),
        (lambda f: f.iloc[:110], "--burn-in"),
        (lambda f: f.drop(columns="label"), "needs a label column"),
        (lambda f: f.drop(columns="forest_confidence"), "for forest"),
        (lambda f: f.assign(label=f["label"].str[-1]), "never right"),
        (lambda f: pd.concat([long(f), long(f)[:1]]), "already has a row"),
    ],
)
def test_refusals_name_the_cause(cli, frame, tmp_path, change, message):
    change(frame).to_csv(path := tmp_path / "bad.csv", index=False)
    assert message in cli.refusal("selection", "route", path)


def test_predict_proba_and_arrays_agree(tmp_path):
    inputs, labels = load_iris(return_X_y=True)
    names = np.array(["c", "a", "b"])[labels]
    models = {"few": GaussianNB().fit(inputs[::15], names[::15]), "all": GaussianNB().fit(inputs, names)}
    arrays = {name: model.predict_proba(inputs) for name, model in models.items()}
    np.savez(path := tmp_path / "iris.npz", labels=names, classes=["a", "b", "c"], **arrays)
    for found in (read_outputs(outputs_table(models, inputs, names), []), read_outputs(path, [])):
        assert found.right.mean(axis=0).tolist() == [model.score(inputs, names) for model in models.values()]
        assert found.confidence[:, 0] == pytest.approx(arrays["few"].max(axis=1))


@pytest.mark.parametrize(("array", "message"), [(np.array([{}, {}]), "never unpickled"), (np.eye(2) * 5, "logits")])
def test_bad_arrays_are_refused(tmp_path, array, message):
    np.savez(path := tmp_path / "bad.npz", labels=[0, 1], model=array)
    with pytest.raises(InputError, match=message):
        read_outputs(path, [])


def test_a_misspelt_model_in_a_long_file_is_refused():
    rows = [(item, model, 1, 1, 0.9) for item in range(30) for model in "ab"]
    rows[0] = (0, "a.", 1, 1, 0.9)
    with pytest.raises(InputError, match="only 1 of 30 trials"):
        read_outputs(pd.DataFrame(rows, columns=["item", "model", "label", "prediction", "confidence"]), [])
