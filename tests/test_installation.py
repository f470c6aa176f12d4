"""Installed away from the checkout, beside a user's own `agents` and `sim` packages."""

import os
import shutil
import subprocess
import sys
import tomllib


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def installed(origin, root, folder):
    source, site = folder / "source", folder / "site"
    folders = tomllib.loads((root / "pyproject.toml").read_text())["tool"]["setuptools"]["package-dir"]
    for own in folders.values():
        shutil.copytree(root / own, source / own, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(root / name, source)

    pip, offline = (sys.executable, "-m", "pip"), ("--no-deps", "--no-build-isolation", "--no-index")
    if origin == "wheel":
        call(*pip, "wheel", *offline, "--wheel-dir", folder, source)
        (package,) = folder.glob("*.whl")
    else:
        git = ("git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.org")
        for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
            call(*git, *arguments)
        package = f"git+{source.as_uri()}"
    call(*pip, "install", *offline, "--no-compile", "--target", site, package)
    shutil.rmtree(source)
    return site


def contents(site):
    """But for pip's own notes of where it came from."""
    files = (file for file in site.rglob("*") if file.is_file())
    notes = {"direct_url.json", "RECORD"}
    return {file.relative_to(site): file.read_bytes() for file in files if file.name not in notes}


def test_a_wheel_and_git_install_the_same_files_which_run_storm_field_to_its_report(tmp_path, pytestconfig):
    root, work = pytestconfig.rootpath, tmp_path / "work"
    site, from_git = (installed(origin, root, tmp_path / origin) for origin in ("wheel", "git"))
    assert contents(site) == contents(from_git)
    assert {path.name.partition("-")[0] for path in site.iterdir()} == {"offing", "bin"}
    models = [file.relative_to(root) for file in root.glob("forecasters/*/shipped/*")]
    assert models and all((site / "offing" / file).is_file() for file in models)

    for name in ("agents", "sim"):
        (work / name).mkdir(parents=True)
        (work / name / "__init__.py").write_text("raise ImportError('this is the user\\'s own')")
    options = {"cwd": work, "env": os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (work, site)))}}
    assert str(site) in call(sys.executable, "-c", "import offing.sim as sim; print(sim.__file__)", **options)
    only_arrival = "requirements={arrives: {eventually: arrived}}"
    call(
        site / "bin/offing",
        "run",
        "storm-field",
        "--agent",
        "ppo",
        "--set",
        only_arrival,
        "--out",
        "out",
        **options,
    )
    assert "aurora" in (work / "out/report.html").read_text(encoding="utf-8")
