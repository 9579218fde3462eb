import pytest

from proofs.report.output import output_folder, write_file


def files_in(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_text() for path in folder.rglob("*")}


def test_results_join_what_the_folder_already_holds(tmp_path):
    (tmp_path / "mine.txt").write_text("kept")
    (tmp_path / "report.tex").write_text("old")
    with output_folder(tmp_path) as staging:
        (staging / "report.tex").write_text("new")
        (staging / "figures").mkdir()
        (staging / "figures" / "a").write_text("figure")
    assert files_in(tmp_path) == {"mine.txt": "kept", "report.tex": "new", "figures": False, "figures/a": "figure"}


def test_an_interrupted_run_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), output_folder(tmp_path / "a" / "b") as staging:
        (staging / "report.tex").write_text("half")
        raise KeyboardInterrupt
    assert files_in(tmp_path) == {}


def test_a_folder_in_the_way_of_one_file_stops_them_all(tmp_path):
    (tmp_path / "b").mkdir()
    with pytest.raises(IsADirectoryError), output_folder(tmp_path) as staging:
        for name in "abc":
            (staging / name).write_text(name)
    assert files_in(tmp_path) == {"b": False}


def test_a_file_in_the_way_is_named_before_any_work(tmp_path):
    (tmp_path / "taken").write_text("")
    with pytest.raises(OSError, match="taken"), output_folder(tmp_path / "taken"):
        pytest.fail("the work began")


def test_a_file_is_written_through_its_link(tmp_path):
    write_file(tmp_path / "new" / "real", "old")
    (tmp_path / "link").symlink_to(tmp_path / "new" / "real")
    write_file(tmp_path / "link", "\u03c6")
    assert (tmp_path / "new" / "real").read_text(encoding="utf-8") == "\u03c6"
