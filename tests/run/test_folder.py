from faultreel.run.folder import new_folder, salvage, spool_folder


def test_a_run_killed_before_its_first_phase_leaves_no_folder(tmp_path):
    killed, other = (new_folder(tmp_path, "trial", 1) for _ in range(2))
    spool_folder(killed, "incident").mkdir(parents=True)
    for folder in (killed, killed, other):
        salvage(str(folder))
    assert list((tmp_path / "trial").iterdir()) == [other]
