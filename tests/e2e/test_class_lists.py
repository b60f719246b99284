"""A class list becomes the users that its teacher means, or nobody."""

import csv
import io

import pytest
from daemon import hebbd

CLASS = ["Ada Lovelace", "José Ortega", "李明"]


def names(result):
    return [user["name"] for user in result["users"]]


@pytest.mark.parametrize(
    "text",
    [
        "Ada Lovelace\nJosé Ortega\n李明",
        '\ufeffAda Lovelace \r\n\r\n# late\r\n"José Ortega"\r\n\u00a0李明\r\n\r\n',
        "Ada\u00a0Lovelace\nJose\u0301 Ortega\n李明",
        "Name\rAda Lovelace\rJosé Ortega\r李明\r",
        "Students\n\nID;Full Name;Email\n1;Ada Lovelace;a@x\n;;\n#2;José Ortega;j@x\n3;李明;l@x\n",
        'sep=,\nLast name,FIRST_NAME,Note\nLovelace,Ada,"one,\ntwo"\nOrtega,José\n李明,,\n',
        "Pupil\nAda Lovelace\nJosé Ortega\n李明\nTotal: 3\n",
        "sep=,\nAda Lovelace\nJosé Ortega\n李明\n",
        "Nom\nAda Lovelace\nJosé Ortega\n李明\n",
        "Name,Surname\nAda,Lovelace\nJosé,Ortega\n李明,\nTotal,\n",
        "NOM;PRÉNOM\nLovelace;Ada\nOrtega;José\n李明;\n",
        "Name,Surname\nAda Lovelace,Lovelace\nJosé Ortega,Ortega\n李明,李\n",
        "Student,ID,Quiz\n  Points Possible,,10\nAda Lovelace,1,9\nJosé Ortega,2,8\n李明,3,7\n",
        "Name,Quiz\nOut of,10\nAda Lovelace,9\nJosé Ortega,8\n李明,7\nClass average,8\n",
        "email\tstudent\t\nl@x\tAda Lovelace\t\nj@x\tJosé Ortega\t\nm@x\t李明\t\n",
    ],
)
def test_a_class_list_gives_the_same_names_however_it_was_saved(client, text):
    assert names(client.call("user.import", list=text)) == CLASS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Newton, Isaac\n", "this may be several columns"),
        ("Students\nWer;Wo\nNewton;Cambridge\n", "this may be several columns"),
        ("Oppilas\nIsaac Newton\nRobert Hooke\n", 'line 1, "Oppilas", is unlike the others'),
        ("Oppilas\nIsaac Newton\n", 'line 1, "Oppilas", is unlike'),
        ("Koko nimi\nIsaac Newton\nRobert Hooke\n", 'line 1, "Koko nimi", is unlike'),
        ("Koko Nimi\nNewton\nHooke\n", 'line 1, "Koko Nimi", is unlike'),
        ("OPPILAS\nNewton\nHooke\n", 'line 1, "OPPILAS", is unlike'),
        ("oppilas\nNewton\nHooke\n", 'line 1, "oppilas", is unlike'),
        ("Robotics Class\nIsaac Newton\nRobert Hooke\n", 'line 1, "Robotics Class", is unlike'),
        ("Nombre Completo\nIsaac Newton\nRobert Hooke\n", 'line 1, "Nombre Completo", is unlike'),
        ("Class 7\nNewton\nHooke\n", 'line 1, "Class 7", is unlike'),
        ("Oppilas\n\nNewton\nHooke\n", 'line 1, "Oppilas", is unlike'),
        ("Oppilas\nBoyle\nHalley\nHooke\nNewton\nWren\n", 'line 1, "Oppilas", is unlike'),
        ("Red Team\nR Boyle\nE Halley\nR Hooke\nI Newton\nC Wren", 'line 1, "Red Team", is unlike'),
        ("name,mark\nNewton,8\nHooke,7\nHighest mark,8\n", 'line 4, "Highest mark", is unlike'),
        ("name\nNewton\nHooke\nInsgesamt: 2\n", 'line 4, "Insgesamt: 2", is unlike'),
        ("name\nNewton\nCount: 1\n", 'line 3, "Count: 1", is unlike'),
        ("Isaac Newton\nRobert Hooke\nGrand Total\n", 'line 3, "Grand Total", is unlike'),
        ("Vorname;Nachname\nIsaac;Newton\nRobert;Hooke\nSumme;2\n", 'line 4, "Summe 2", is unlike'),
        ("name,id,mark\nBest,,9\nNewton,1,8\nHooke,2,7\n", 'line 2, "Best", is unlike'),
        ("name\nNewton\nNewton (2)\nNewton\nx 1\n", 'line 4: "Newton (2)" is the name on line 3'),
        ('name,note\nNewton,"late\nHooke,\n', "line 2: a quotation mark is never closed"),
        ("name,id\nNewton,1\n,2\n", "line 3: the name is missing"),
        ("name,id\nNewton,1\nHooke, Robert,2\n", "line 3: there are more cells"),
        ("Newton\nn/a\n", 'line 2: "n/a" cannot be a name'),
        ("Newton\nstudent\nHooke\n", "line 2 may be a header or a name"),
        ("name\n\n", "no names"),
        ("Newton\n" + "\n".join(map(str, range(2000))), "2000 names"),
    ],
    ids=lambda value: value[:20],
)
def test_a_doubtful_class_list_adds_nobody(client, text, cause):
    assert cause in client.refusal("user.import", list=text).message
    assert not [name for name in names(client.call("user.list")) if "Newton" in name]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Student ID\n1001\n1002\n", ["1001", "1002"]),
        ("name\nLee, Ann\nNg, Bo\n", ["Lee, Ann", "Ng, Bo"]),
        ("Ann Lee\nBo Ng\nann lee\n", ["Ann Lee", "Bo Ng", "ann lee (2)"]),
        ("name,mail\nAnn,a@x\nBo,b@x\nAnn,c@x\nBo,B@x\n", ["Ann (a@x)", "Bo", "Ann (c@x)"]),
    ],
)
def test_who_is_in_a_list(client, text, expected):
    assert names(client.call("user.import", list=text, preview=True)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Zoe Boyle\nAda Halley\nBo Hooke\nCy Newton\nDi Wren\nEd Young\n",
        "Wren\nBoyle\nNewton\nHalley\nHooke\n",
        "Boyle\n\nWren\n\nHalley\n",
        "Name\nWren\nBoyle\nHalley\nHooke\nNewton\nYoung\n",
    ],
)
def test_a_plain_list_raises_no_question(client, text):
    assert client.call("user.import", list=text, preview=True)["question"] is None


def test_the_command_says_when_it_took_the_first_line_for_a_name(start_daemon):
    command = ["user", "import", "-", "--data", start_daemon().data]
    assert 'line 1, "Oppilas", was read as a name' in hebbd(*command, input="Oppilas\nAho\n").stderr
    assert not hebbd(*command, input="Name\nBerg\n").stderr


UNKNOWN = "Luokka 7\nSukunimi;Etunimi;Posti\nAho;Aino;aino@x\nYhteensä;;\nBerg;Eero;eero@x\n;;y@x\n"


def test_a_preview_adds_nobody_and_the_user_chooses(client):
    before = names(client.call("user.list"))
    preview = client.call("user.import", list=UNKNOWN, preview=True)
    assert preview["columns"] == ["Sukunimi", "Etunimi", "Posti"]
    assert (preview["header_line"], preview["email_column"]) == (2, 2) and preview["question"]
    assert [row["line"] for row in preview["skipped"] + preview["problems"]] == [1, 6]
    assert names(client.call("user.list")) == before

    choice = {"list": UNKNOWN, "header_line": 2, "name_columns": [1, 0]}
    assert "line 6: the name is missing" in client.refusal("user.import", **choice).message
    assert client.refusal("user.import", **choice | {"name_columns": [3]}).field == "name_columns"
    users = client.call("user.import", **choice, skip_lines=[4, 6])["users"]
    assert [(user["name"], user["email"], user["exists"]) for user in users] == [
        ("Aino Aho", "aino@x", False),
        ("Eero Berg", "eero@x", False),
    ]
    again = client.call("user.import", **choice, skip_lines=[4, 6], preview=True)
    assert [user["exists"] for user in again["users"]] == [True, True] and not again["question"]


def test_the_command_previews_and_reads_what_excel_saves(start_daemon, tmp_path):
    path = tmp_path / "class.csv"
    path.write_text(UNKNOWN.replace("Berg", "Šörm€"), encoding="cp1252", newline="\r\n")
    command = ["user", "import", path, "--data", start_daemon().data]
    assert "--preview shows" in hebbd(*command, check=False).stderr
    preview = hebbd(*command, "--preview").stdout
    assert "column 2: Etunimi, such as Aino" in preview
    assert "--header-line 2 --name-columns 1" in preview and "STOP at line 6" in preview
    done = hebbd(*command, "--header-line", 2, "--name-columns", "2,1", "--skip-lines", "4,6")
    assert "skipped line 1, as it is above the header: Luokka 7" in done.stderr
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [(row["name"], row["email"]) for row in rows] == [
        ("Aino Aho", "aino@x"),
        ("Eero Šörm€", "eero@x"),
    ]
