from PIL import Image

from kiosk.evaluation.known_forms import read_blanks


def test_the_fields_may_be_saved_by_a_european_spreadsheet(tmp_path):
    Image.new("L", (400, 200), 255).save(tmp_path / "cheque.png")
    rows = "File;Left;Top;Width;Height\r\n\r\ncheque.png;10;20;300;100\r\n;;;;\r\n"
    (tmp_path / "fields.csv").write_text(rows, "utf-8-sig", newline="")
    assert [field for _, field in read_blanks(tmp_path)] == [(10, 20, 300, 100)]


def test_a_row_may_leave_out_a_remark_or_end_in_a_comma(tmp_path):
    Image.new("L", (400, 200), 255).save(tmp_path / "a.png")
    rows = "file,left,top,width,height,remark\na.png,1,2,30,40\na.png,5,6,70,80,new,\n"
    (tmp_path / "fields.csv").write_text(rows)
    assert [field for _, field in read_blanks(tmp_path)] == [(1, 2, 30, 40), (5, 6, 70, 80)]
