"""The attributes of a compiled rule that are unset, None or a string for a part of the time.

The compiled rule has room for each, but ignores what is there until the class would have set it.
Only the lowering knows when that is. It writes that as comments in the rule's text, which every
session of the rule has, however the session was made or found.
"""

import re
from collections.abc import Mapping
from typing import Any

_NOTE = re.compile(r"# self\.(\w+) is unset while self\.(_?form) is (\d+(?: or \d+)*)$", re.M)


def unset_note(name: str, form_attribute: str, forms: list[int]) -> str:
    return f"# self.{name} is unset while {form_attribute} is {' or '.join(map(str, forms))}"


class UnsetAttributes:
    def __init__(self, source: str) -> None:
        self.form_name = "form"  # the attribute that the rule's methods branch on
        self.forms: dict[str, list[int]] = {}  # in which each attribute is unset
        for name, form_name, forms in _NOTE.findall(source):
            self.form_name = form_name
            self.forms[name] = [int(form) for form in forms.split(" or ")]

    def check(self, network: Mapping[str, Any], present_form: int) -> None:
        """Refuses a value that the rule would ignore.

        A whole network from another session has a `form`. What is unset in that form has no value
        to lose, and the rest is kept if the rule takes that form.
        """
        given_form = network.get("form")
        if given_form is not None and self.form_name == "form":
            return
        for name, forms in self.forms.items():
            if name in network and present_form in forms and given_form not in forms:
                raise ValueError(
                    f"{name} cannot be given a value now, because the rule has it unset or None "
                    "and would overwrite it; set it to a number or an array in __init__"
                )
