"""A rule's state through live changes, and in a recording that someone has edited."""

import base64
import struct

import pytest
from rule_rig import rule


def session_of(client, params=None, **parts):
    source = rule(act="return 0.1", **parts)
    return client.create(controller={"source": source}, seed=1, params=params or {})


def state_after(client, session, ticks):
    return client.call("session.step", session=session, ticks=ticks, fields="state")["state"]


def summing(client, first):
    learn = "if self.learns:\n    self._sum += 0.25"
    return session_of(client, members="learns = True", init=f"self._sum = {first}", learn=learn)


def test_turning_learning_off_never_loses_what_was_learned(client):
    session = summing(client, "0.0")
    assert state_after(client, session, 2) == {"_sum": 0.5}
    client.call("session.set", session=session, params={"learns": False})
    assert state_after(client, session, 2) == {"_sum": 0.5}

    session = summing(client, "0")
    assert state_after(client, session, 2) == {"_sum": 0.5}
    error = client.refusal("session.set", session=session, params={"learns": False})
    assert "self._sum would hold integers" in error.message
    assert state_after(client, session, 2) == {"_sum": 1}


def test_a_parameter_that_the_rule_changes_is_not_set_in_vain(client):
    session = session_of(client, {"rate": 8}, members="rate = 1.0", learn="self.rate *= 0.5")
    assert state_after(client, session, 2) == {"rate": 2}
    assert client.refusal("session.set", session=session, params={"rate": 4}).field == "params.rate"


def test_a_rule_is_not_told_of_damage(client):
    source = rule("self.lost = trial.params['sensor_loss']", "return 0")
    error = client.refusal("session.create", world="maze", controller={"source": source})
    assert "sensor_loss is damage" in error.message


@pytest.mark.parametrize(
    ("values", "words"),
    [((float("nan"), 1), "w holds nan"), ((1234.5, 7), "flag holds 7"), ((1, 1), "differs")],
)
def test_a_recording_with_a_tampered_state_is_refused(client, values, words):
    session = session_of(client, init="self.w, self.flag = 1234.5, True")
    state_after(client, session, 3)
    recording = client.call("session.export", session=session, **{"from": 2})["recording"]
    state = base64.b64decode(recording["start"]["state"])
    state = state.replace(struct.pack("<fi", 1234.5, 1), struct.pack("<fi", *values))
    recording["start"]["state"] = base64.b64encode(state).decode()
    assert words in client.refusal("session.create", recording=recording).message
