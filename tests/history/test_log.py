from faultreel.git import git
from faultreel.git_log import read_commits


def test_any_content_and_any_diff_settings_are_read(tmp_path):
    git(tmp_path, "init")
    git(tmp_path, "config", "diff.noprefix", "true")
    for name, text in (("dump.sql", "row\n" * 3000 + "a\0b\n"), ("pool.py", "SIZE = 1\n")):
        (tmp_path / name).write_text(text)
        git(tmp_path, "add", name)
        git(tmp_path, "-c", "user.name=team", "-c", "user.email=team@example.com", "commit", "-m", f"Add {name}")

    commits = read_commits(tmp_path, "HEAD")
    assert [(commit["message"], commit["files"]) for commit in commits] == [
        ("Add dump.sql", ["dump.sql"]),
        ("Add pool.py", ["pool.py"]),
    ]
