"""A world of the values that spreadsheet programs like to change."""

import json

TEXTS = [
    *("=1+1", "+1", "-1", "@SUM(A1)", "=HYPERLINK(A1)", "\t=1", " padded ", "", "'quoted", '"a"'),
    *(
        "007",
        "1e5",
        "1,5",
        "1.50",
        "12%",
        "$5",
        "(5)",
        "1/2",
        "1-2",
        "12:30",
        "2024-01-02",
        "Jan 5",
    ),
    *("March1", "SEPT2", "TRUE", "false", "null", "NaN", "#N/A", "[1]", "{}", "a;b", "a,b", "a\nb"),
    *("smörgås", "１２", "12345678901234567890", "plain words"),
]
NUMBERS = [
    "18446744073709551615, -9223372036854775808, 0.30000000000000004, 0.1",
    "9007199254740993, 1234567890123456, 1e300, 16777216",
    "999999999999999, -123456789012, 1e-7, 1e-5",
    "123456789012345, 0, 1.234, 123456.79",
    "1000, 1, 0.000123456789012, 0.00001234",
    "0, 0, 1e21, 3.4028235e38",
]


def quoted(text):
    return json.dumps(text, ensure_ascii=False).replace("{", "\\{").replace("$", "\\$")


SCRIPT = (
    "struct Note(text: string)\nstruct Sums(big: u64, low: i64, fine: f64, rough: f32, on: bool)\n"
    + "".join(f"t{i} {{ Note: {{{quoted(text)}}} }}\n" for i, text in enumerate(TEXTS))
    + "".join(f"n{i} {{ Sums: {{{numbers}, true}} }}\n" for i, numbers in enumerate(NUMBERS))
)
