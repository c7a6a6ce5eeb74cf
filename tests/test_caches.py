import os
import subprocess
import sys

import pytest

from bayes_petro.gp.vector_math import compiled

PLACES = "import bayes_petro, matplotlib, os; print(matplotlib.get_cachedir(), os.getenv('PYTENSOR_FLAGS'))"


def places(home, temporary):
    unset = ("MPLCONFIGDIR", "PYTENSOR_FLAGS", "XDG_CACHE_HOME", "XDG_CONFIG_HOME")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    environment |= {"HOME": str(home), "TMPDIR": str(temporary)}
    done = subprocess.run([sys.executable, "-c", PLACES], env=environment, capture_output=True, text=True)
    assert not done.stderr
    return done.stdout.split()


@pytest.mark.skipif(os.name != "posix", reason="POSIX homes")
def test_caches_move_to_a_private_folder_only_if_the_home_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()  # not even root can make a folder below it
    private = tmp_path / f"bayes-petro-cache-{os.getuid()}"
    assert places(tmp_path, tmp_path)[1] == "None"
    moved = [f"{private}/matplotlib", f"base_compiledir={private}/pytensor"]
    assert places(tmp_path / "file/home", tmp_path) == moved
    private.chmod(0o777)
    assert not set(places(tmp_path / "file/home", tmp_path)) & set(moved)


def test_code_is_compiled_even_with_no_place_to_keep_it():
    assert compiled(eval("lambda x: 2 * x"))(21) == 42
