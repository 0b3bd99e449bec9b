import io

import numpy as np
from PIL import Image

from lab.project.project import Project
from lab.reading.upload import Upload
from lab.sharing import saved
from lab.storable import Blobs
from lab.storage.codec import Encoded, decode, encode
from lab.workspace.collecting import Command, add_files, listing, obey


def picture(shade, kind="PNG"):
    Image.new("RGB", (40, 30), (shade, 0, 0)).save(file := io.BytesIO(), kind)
    return f"{shade}.{kind.lower()}", file.getvalue()


def test_a_file_that_is_no_picture_is_named_and_the_rest_are_kept(workspace):
    files = [picture(10), ("notes.pdf", b"%PDF"), ("empty.jpg", b""), ("all.zip", b"PK"), picture(200, "TIFF")]
    told = add_files(workspace, "photos", "Class 1", files, "drop", recorded=False)
    assert [name in text for name, text in zip(("notes.pdf", "empty.jpg", "all.zip"), told, strict=True)] == [True] * 3
    kept = workspace.project.photos.examples
    reds = [np.asarray(Image.open(io.BytesIO(each.photo)))[0, 0, 0] for each in kept]
    assert np.allclose(reds, [10, 200], atol=4) and {each.group for each in kept} == {""}


def test_a_recording_is_one_group_and_one_step_to_undo(workspace):
    for batch, shade in (("first", 0), ("first", 50), ("second", 100), ("second", 150)):
        add_files(workspace, "photos", "Class 2", [picture(shade)], batch, recorded=True)
    assert workspace.project.photos.group_counts == {"Class 2": 2}
    workspace.undo()
    assert [each.group for each in workspace.project.photos.examples] == ["first", "first"]
    workspace.undo()
    assert workspace.project == Project()
    workspace.redo()
    assert len(workspace.project.photos.examples) == 2


def test_each_line_is_a_sentence(workspace):
    told = obey(workspace, "sentences", Command(do="write", label="Class 1", text=f" a  b \n\r\nc\n{'x' * 2001}"))
    assert [each.text for each in workspace.project.sentences.examples] == ["a b", "c"] and "2,000" in told[0]
    told = add_files(workspace, "sentences", "Class 2", [("s.txt", "é ü\nd".encode()), picture(1)], "b", False)
    assert [each.text for each in workspace.project.sentences.examples[2:]] == ["é ü", "d"] and "1.png" in told[0]


def test_a_new_class_gets_a_free_name(workspace):
    obey(workspace, "photos", Command(do="rename", label="Class 1", name=" class  3 "))
    obey(workspace, "photos", Command(do="add_class"))
    assert listing(workspace.project, "photos")["classes"] == ("class 3", "Class 2", "Class 4")


def test_one_class_and_an_empty_one_are_stored_and_saved_while_other_data_is_in_use(workspace):
    add_files(workspace, "photos", "Class 1", [picture(7)], "take", recorded=True)
    obey(workspace, "fooling_sentences", Command(do="write", label="good", text="fine"))
    project, blobs = workspace.project, Blobs()
    assert project.spec == Project().spec and project.photos.classes == ("Class 1", "Class 2")
    assert decode(encode(project, Encoded(), blobs).parts, blobs.__getitem__) == project
    assert saved.load(Upload("work.holdout", saved.save(project))) == project
    assert project.file_bytes == len(project.photos.examples[0].photo)
