import json
import sys
from pathlib import Path

import numpy as np

from bayes_petro.execution import provenance
from bayes_petro.execution.provenance import fingerprint, run_record


def test_record_is_plain_data_with_checksums_and_versions(tmp_path):
    (tmp_path / "a.csv").write_bytes(b"abc")
    record = run_record({"seed": np.int64(7), "out": Path("out"), "kernels": ("se",)}, [tmp_path / "a.csv"])
    assert json.loads(json.dumps(record)) == record
    assert record["settings"] == {"seed": 7, "out": "out", "kernels": ["se"]}
    assert record["seed"] == 7
    assert record["versions"]["numpy"] == np.__version__
    assert sys.version.startswith(record["versions"]["python"])
    assert record["inputs"][str(tmp_path / "a.csv")].startswith("ba7816bf8f01cfea")  # FIPS 180's example


def test_fingerprint_follows_settings_data_versions_and_code(monkeypatch):
    values, names = np.arange(6.0), np.array(["A 1", "B"], dtype=object)
    first = fingerprint({"a": 1, "b": 2}, [values, names])
    assert first == fingerprint({"b": 2, "a": 1}, [values.copy(), names.astype(str).astype(object)])
    others = [
        fingerprint({"a": 1, "b": 3}, [values, names]),
        fingerprint({"a": 1, "b": 2}, [values + 1e-12, names]),
        fingerprint({"a": 1, "b": 2}, [values.reshape(2, 3), names]),
        fingerprint({"a": 1, "b": 2}, [values, names[::-1]]),
    ]
    for part in ("_versions", "_source_digest"):
        monkeypatch.setattr(provenance, part, lambda: "changed")
        others.append(fingerprint({"a": 1, "b": 2}, [values, names]))
    assert len({first, *others}) == 7
